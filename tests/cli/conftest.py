# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the built resplan as a user would, in an empty folder."""

import json
import shlex
import subprocess

import pytest


class Resplan:
    def __init__(self, binary, env, folder):
        self.binary, self.env, self.folder = binary, env, folder

    def __call__(self, args, env=None, **options):
        words = shlex.split(args) if isinstance(args, str) else list(args)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "input": "", **options}
        return subprocess.run([self.binary, *words], env={**self.env, **(env or {})},
                              cwd=self.folder, encoding="utf-8", timeout=60, **options)

    def json(self, args, status=0, **options):
        """The one object on standard output, having checked the exit status."""
        result = self(f"--json {args}", **options)
        assert (result.returncode, result.stderr) == (status, ""), result.stdout
        return json.loads(result.stdout)

    def notes(self, args, status=0):
        """The notes by their codes."""
        return {note["code"]: note for note in self.json(args, status)["notes"]}

    def prose(self, args, **options):
        """All that it prints, with runs of blanks and line breaks made one space."""
        return " ".join(self(args, stderr=subprocess.STDOUT, **options).stdout.split())

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def script(self, *directives):
        """Writes job.sh, whose first directive is on line 2."""
        lines = "".join(f"#SBATCH {directive}\n" for directive in directives)
        self.write("job.sh", f"#!/bin/sh\n{lines}hostname\n")


@pytest.fixture
def resplan(resplan_binary, clean_env, tmp_path):
    return Resplan(resplan_binary, clean_env, tmp_path)
