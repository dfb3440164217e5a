# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs each job without the plugin and with it, and compares. See tests/README.md."""
