#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Tries each line that resplan suggests for real scripts, and each mended script, on real sbatch.

The file is that of check_headers.py.
"""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from suggestions import check_script, judging_cluster  # noqa: E402


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", type=Path, help="the path of headers.jsonl")
    headers = parser.parse_args().headers
    with headers.open(encoding="utf-8") as lines:
        scripts = [json.loads(line)["text"].encode("utf-8", "surrogateescape") for line in lines]

    suggested = mended = faults = 0
    with judging_cluster() as cluster:
        for number, script in enumerate(scripts, 1):
            count, written, wrong = check_script(cluster, script)
            suggested += count
            mended += written
            faults += len(wrong)
            for fault in wrong:
                print(f"{headers}:{number}: {fault}")
    print(f"{len(scripts)} scripts: {suggested} lines suggested, {mended} scripts mended, "
          f"{faults} disagreements with sbatch")
    return 0 if suggested and not faults else 1


if __name__ == "__main__":
    sys.exit(main())
