# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# OnDemand sources this, and passes host, port and password on to view.html.erb.
port=$(find_port)
password=$(create_passwd 32)
export host port password
