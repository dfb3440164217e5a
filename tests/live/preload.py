# SPDX-License-Identifier: GPL-2.0-or-later
"""Faults of the controller's host, made by a library that slurmctld preloads."""

import subprocess
from pathlib import Path


def preloading(name, folder):
    """Builds NAME.c into the folder, and returns the variables that preload it."""
    library = folder / f"{name}.so"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library,
                    Path(__file__).with_name(f"{name}.c")], check=True)
    return {"LD_PRELOAD": str(library)}
