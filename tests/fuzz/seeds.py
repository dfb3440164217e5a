# SPDX-License-Identifier: GPL-2.0-or-later
"""Writes a fuzz target's first inputs and its dictionary, from the project's own files.

Usage: seeds.py TARGET FOLDER. The results are FOLDER/seeds/ and FOLDER/dictionary.
"""

import re
import sys
from pathlib import Path

from cases import CASES

ROOT = Path(__file__).resolve().parents[2]
WORD_MAX = 64  # libFuzzer's limit
JOINED_STRINGS = re.compile(rb'(?:"(?:[^"\\\n]|\\.)*"\s*)+')


def unescaped(literal: bytes) -> bytes:
    literal = re.sub(rb"\\u(\w{4})", lambda match: chr(int(match[1], 16)).encode(), literal)
    return literal.decode("unicode_escape").encode("latin-1")


def strings_in(*patterns: str) -> set[bytes]:
    """The string literals of some C files."""
    found = set()
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        source = re.sub(rb"'\\?\"'|^#include.*", b"", path.read_bytes(), flags=re.MULTILINE)
        for joined in JOINED_STRINGS.findall(source):
            parts = re.findall(rb'"((?:[^"\\]|\\.)*)"', joined)
            found.add(b"".join(map(unescaped, parts)))
    return found


def policy() -> tuple[set[bytes], set[bytes]]:
    files = {path.read_bytes() for path in ROOT.glob("etc/**/*.yaml")}
    manual = re.findall(rb"```yaml\n(.*?)```", (ROOT / "docs/policy.md").read_bytes(), re.DOTALL)
    bare = {re.sub(rb" *#.*", b"", text) for text in files}
    return (files | bare | set(manual) | strings_in("tests/unit/test_policy*.c"),
            strings_in("src/core/policy/*.c") | {b"&a ", b"*a", b"<<: *a"})


def script() -> tuple[set[bytes], set[bytes]]:
    lines = {f"#SBATCH {case.options}".encode() for case in CASES}
    lines |= {b"#SBATCH " + text if text.startswith(b"-") else text
              for text in strings_in("tests/unit/test_sbatch*.c")}
    lines |= {b"#SBATCH -n2 --mem-per-cpu=50G\n" + text
              for text in strings_in("tests/unit/test_srun.c") if b"srun" in text}
    lines.add(b"#SBATCH --nodefile=/=n1*2,n2")
    options = re.findall(rb'\.name = "(.*?)"', (ROOT / "src/cli/sbatch/options.c").read_bytes())
    return ({line if line.startswith(b"#!") else b"#!/bin/sh\n%s\n" % line for line in lines},
            strings_in("src/cli/sbatch/*.c") | {b" --%s=" % name for name in options}
            | {b"\n#SBATCH ", b"\n#PBS -l ", b"\n#BSUB -"})


def values() -> tuple[set[bytes], set[bytes]]:
    return (strings_in("tests/unit/test_size.c", "tests/unit/test_lists.c",
                       "tests/unit/test_srun.c"),
            strings_in("src/core/syntax/size.c", "src/core/syntax/gres.c", "src/core/syntax/srun.c")
            | {b"hm", b"gpu:"})


def main(target: str, folder: Path) -> None:
    seeds, words = {"policy": policy, "script": script, "values": values}[target]()
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(sorted(seeds)):
        (folder / "seeds" / str(number)).write_bytes(seed)
    # A string with several spaces is part of a message, not of the input.
    words = {word for word in words if 0 < len(word) <= WORD_MAX and word.strip().count(b" ") < 2}
    (folder / "dictionary").write_text("".join(
        '"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words)))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
