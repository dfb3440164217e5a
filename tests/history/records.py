# SPDX-License-Identifier: GPL-2.0-or-later
"""Made-up records, for what the throwaway cluster cannot run: hours, terabytes and cgroups."""

import json
import subprocess
from typing import Any, Callable, Mapping

Record = Mapping[str, object]


def sacct(*records: Record, delimiter: str = "|") -> str:
    """As sacct -P prints them. The first record names the columns."""
    rows = [list(records[0]), *([record.get(key, "") for key in records[0]] for record in records)]
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def answer(resplan: Callable[..., "subprocess.CompletedProcess[str]"], args: str, text: str,
           status: int = 0) -> Any:
    result = resplan(f"{args} --json --from -", input=text)
    assert (result.returncode, result.stderr) == (status, ""), result.stdout
    return json.loads(result.stdout)


def notes(holder: Any) -> dict[str, str]:
    return {note["code"]: note["text"] for note in holder["notes"]
            if note["code"] != "built_in_policy"}
