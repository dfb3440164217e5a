# SPDX-License-Identifier: GPL-2.0-or-later
"""Previews requests, runs them on real Slurm and compares. docs/testing.md has the commands."""
