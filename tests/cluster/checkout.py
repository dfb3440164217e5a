# SPDX-License-Identifier: GPL-2.0-or-later
"""Where the things under test are, and an environment that cannot sway them."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("RESPLAN_BUILD", "build")
RESPLAN = BUILD / "resplan"
SHIPPED_POLICY = ROOT / "etc" / "resplan.yaml"

SWAYING_PREFIXES = ("SLURM", "SBATCH_", "SALLOC_", "SRUN_", "SQUEUE_", "SINFO_", "SACCT_",
                    "SCONTROL_", "RESPLAN_", "NO_COLOR", "MAKEFLAGS", "MFLAGS", "MAKELEVEL")


def clean_environment() -> dict[str, str]:
    """This process's environment without what Slurm, resplan or make would take options from."""
    env = {key: value for key, value in os.environ.items() if not key.startswith(SWAYING_PREFIXES)}
    # Debian keeps the daemons in sbin, which is not in an ordinary user's PATH.
    env["PATH"] = env.get("PATH", os.defpath) + ":/usr/local/sbin:/usr/sbin:/sbin"
    if prefix := os.environ.get("SLURM_PREFIX"):
        env["PATH"] = f"{prefix}/bin:{prefix}/sbin:{env['PATH']}"
    env["LC_ALL"] = "C.UTF-8"
    return env
