# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# OnDemand sources this, and shows the session as running once it has returned.
if ! wait_until_port_used "${host:?}:${port:?}" 120; then
    echo "Jupyter did not open port $port within two minutes." >&2
    clean_up 1
fi
