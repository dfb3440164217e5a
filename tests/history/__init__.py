# SPDX-License-Identifier: GPL-2.0-or-later
"""A history of real jobs, for the tests of review and replay."""
