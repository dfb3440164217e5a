# SPDX-License-Identifier: GPL-2.0-or-later
"""Previews requests, runs them on real Slurm and compares. tests/README.md has the commands."""
