# SPDX-License-Identifier: GPL-2.0-or-later
"""The same day of jobs on real Slurm, four ways. See docs/enforce-or-bill.md."""
