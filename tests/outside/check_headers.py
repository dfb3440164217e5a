#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Holds resplan to a record of what real sbatch made of real scripts.

Each line of the file is a JSON object: `text` (a script), `sbatch` ("accepts" or "refuses"), and
either `because` (sbatch's complaint) or `request` (the fields that it sent to the controller).
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def preview(resplan: Path, text: str, folder: Path) -> Any:
    script = folder / "job.sh"
    script.write_bytes(text.encode("utf-8", "surrogateescape"))
    environment = {"PATH": os.defpath, "SLURM_CONF": str(folder / "absent.conf")}
    result = subprocess.run([resplan, "--json", script], env=environment, capture_output=True,
                            stdin=subprocess.DEVNULL, timeout=60)
    try:
        return json.loads(result.stdout)
    except ValueError:
        sys.exit(f"resplan printed no JSON for this script:\n{text}\n{result}")


def differences(row: Any, answer: Any) -> list[str]:
    refused = answer["status"] == "invalid"
    if row["sbatch"] == "refuses":
        return [] if refused else [f"sbatch refuses ({row['because']}), resplan accepts"]
    if refused:
        return [f"sbatch accepts, resplan refuses: {note['text']}"
                for note in answer["notes"] if note["level"] == "error"] or ["resplan refuses"]
    return [f"{field}: sbatch sends {value!r}, resplan reads {answer['request'][field]!r}"
            for field, value in row["request"].items() if answer["request"][field] != value]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", type=Path, help="the path of headers.jsonl")
    parser.add_argument("--resplan", type=Path,
                        default=ROOT / os.environ.get("RESPLAN_BUILD", "build") / "resplan")
    options = parser.parse_args()
    with options.headers.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]

    agreed = 0
    with tempfile.TemporaryDirectory() as folder:
        for number, row in enumerate(rows, 1):
            found = differences(row, preview(options.resplan, row["text"], Path(folder)))
            agreed += not found
            for difference in found:
                print(f"{options.headers}:{number}: {difference}")
    print(f"{agreed} of {len(rows)} scripts are read as sbatch reads them")
    return 0 if rows and agreed == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
