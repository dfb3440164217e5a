# SPDX-License-Identifier: GPL-2.0-or-later
"""Loopback ports for one cluster, which no other cluster on the machine will take."""

import socket
from contextlib import ExitStack

# Below Linux's ephemeral ports, which any connection could take between our choice and the bind.
CANDIDATES = range(20000, 32000)


class Ports:
    def __init__(self) -> None:
        self._claims = ExitStack()

    def take(self) -> int:
        for port in CANDIDATES:
            # An abstract socket is a lock that needs no file and ends with its process.
            claim = socket.socket(socket.AF_UNIX)
            try:
                claim.bind(f"\0resplan-test-port-{port}")
                with socket.socket() as trial:
                    trial.bind(("127.0.0.1", port))
            except OSError:
                claim.close()
                continue
            self._claims.enter_context(claim)
            return port
        raise OSError(f"no free port from {CANDIDATES.start} to {CANDIDATES.stop}")

    def close(self) -> None:
        self._claims.close()
