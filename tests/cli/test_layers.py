# SPDX-License-Identifier: GPL-2.0-or-later
"""The check of includes that make lint runs."""

import subprocess
import sys

import pytest

from cluster import ROOT

SOUND = {
    "core/plan.c": "core/plan.h core/plan/cpus.h", "core/plan.h": "",
    "core/plan/cpus.h": "", "core/plan/cpus.c": "core/syntax/size.h", "core/syntax/size.h": "",
    "cli/util/text.h": "core/plan.h", "cli/slurm/run.h": "cli/util/text.h",
    "cli/sbatch/script.h": "cli/slurm/run.h", "cli/preview/note.h": "cli/sbatch/script.h",
    "cli/cmd/pool/pool.h": "cli/preview/note.h", "cli/cmd/init/init.h": "",
    "cli/main.c": "cli/cmd/pool/pool.h cli/cmd/init/init.h",
    "job_submit/plugin.h": "core/plan.h slurm/slurm.h",
}


@pytest.mark.parametrize("added, said", [
    ({}, ""),
    ({"cli/util/a.c": "cli/slurm/run.h"}, "cli/util/a.c:1: cli/slurm/run.h is not"),
    ({"cli/util/a.c": "../preview/note.h"}, "cli/util/a.c:1: cli/preview/note.h is not"),
    ({"cli/cmd/init/a.c": "cli/cmd/pool/pool.h"}, "cli/cmd/init/a.c:1:"),
    ({"core/a.c": "cli/util/text.h"}, "core/a.c:1:"),
    ({"core/a.c": "job_submit/plugin.h"}, "core/a.c:1:"),
    ({"job_submit/a.c": "cli/util/text.h"}, "job_submit/a.c:1:"),
    ({"cli/slurm/a.c": "slurm/slurm.h"}, "only job_submit may include Slurm's headers"),
    ({"cli/stray.c": ""}, "cli/stray.c: is in no layer"),
    ({"cli/util/a.h": "cli/util/text.h", "cli/util/text.c": "cli/util/a.h"}, "a circle"),
    ({"core/syntax/a.c": "core/plan/cpus.h"}, "a circle"),
])
def test_includes_point_one_way(tmp_path, added, said):
    for name, headers in {**SOUND, **added}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("".join(f'#include "{each}"\n' for each in headers.split()))
    result = subprocess.run([sys.executable, ROOT / "scripts/check_includes.py", tmp_path],
                            capture_output=True, text=True)
    assert result.returncode == bool(said), result.stderr
    assert said in result.stderr
