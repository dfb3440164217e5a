# SPDX-License-Identifier: GPL-2.0-or-later
"""Times a warm preview through the OnDemand endpoint. Exits 1 if the target is missed."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from portal import SOURCE, Server, environment

TARGET_MS = 100  # a page that answers within this seems to follow the typing
ROUNDS = 100
# Each with the status that its answer must have.
QUERIES = {
    "cores=4&hours=1": "planned",
    "cores=2&mem_per_core=10&hours=4": "planned",
    "cores=95": "refused",
}


def request_ms(server: Server, query: str) -> float:
    """From opening the connection to having parsed the answer."""
    start = time.perf_counter()
    _, answer = server.request(f"/preview?{query}")
    elapsed = time.perf_counter() - start
    if not answer or answer["status"] != QUERIES[query]:
        sys.exit(f"{query} was not {QUERIES[query]}: {answer}")
    return elapsed * 1000


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, \
            Server(Path(folder), environment(), SOURCE / "resplan" / "config.ru") as server:
        rounds = [[request_ms(server, query) for query in QUERIES] for _ in range(1 + ROUNDS)]
    print(f"{f'{ROUNDS} warm requests, ms':<34}{'median':>8}{'95%':>8}")
    met = True
    for query, times in zip(QUERIES, zip(*rounds[1:])):
        slow = statistics.quantiles(times, n=20)[-1]
        print(f"{query:<34}{statistics.median(times):8.1f}{slow:8.1f}  "
              f"{'ok' if slow <= TARGET_MS else 'MISSED'}")
        met &= slow <= TARGET_MS
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
