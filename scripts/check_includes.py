# SPDX-License-Identifier: GPL-2.0-or-later
"""Checks that the includes under a folder like src point one way. See tests/README.md."""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Iterable, Iterator, Optional

CLI_LAYERS = ["core", "cli/util", "cli/slurm", "cli/sbatch", "cli/print", "cli/site", "cli/limits",
              "cli/history", "cli/review", "cli/preview", "cli/cmd", "cli/main.c"]
PLUGIN = "job_submit"
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')


def layer_of(path: Path) -> Optional[str]:
    return next((layer for layer in [*CLI_LAYERS, PLUGIN] if path.is_relative_to(layer)), None)


def may_include(source: Path, header: Path) -> bool:
    upper, lower = layer_of(source), layer_of(header)
    if upper == lower == "cli/cmd":
        return Path(header.parts[2]).stem in (Path(source.parts[2]).stem, "command")
    if PLUGIN in (upper, lower):
        return lower in (upper, "core")
    return CLI_LAYERS.index(lower) <= CLI_LAYERS.index(upper) if upper and lower else True


def circle(edges: Iterable[tuple[Path, Path]]) -> Iterator[str]:
    graph = defaultdict(list)
    for source, header in edges:
        if source != header:
            graph[header].append(source)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "a circle of includes: " + " -> ".join(map(str, error.args[1]))


def faults(root: Path) -> Iterator[str]:
    edges = []
    for file in sorted(root.rglob("*.[ch]")):
        source = file.relative_to(root)
        if not layer_of(source):
            yield f"{source}: is in no layer; move it to one of {', '.join(CLI_LAYERS)}"
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if not (match := INCLUDE.match(line)):
                continue
            found = [path for path in (file.parent / match[1], root / match[1]) if path.exists()]
            if found:
                header = found[0].resolve().relative_to(root)
                edges.append((source, header))
                if not may_include(source, header):
                    yield f"{source}:{number}: {header} is not in this layer or one below it"
            elif match[1].startswith("slurm/") and layer_of(source) != PLUGIN:
                yield f"{source}:{number}: only {PLUGIN} may include Slurm's headers"
    yield from circle((source.with_suffix(""), header.with_suffix("")) for source, header in edges)
    # A folder and those inside it are one part: core/plan.h is the face of core/plan/.
    for depth in range(1, max((len(source.parts) for source, _ in edges), default=0)):
        yield from circle((Path(*source.parts[:depth]), Path(*header.parts[:depth]))
                          for source, header in edges
                          if min(len(source.parts), len(header.parts)) > depth)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]).resolve())) or 0)
