#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Load your site's Jupyter first, as in: module load python
cd "$HOME" || exit

# In the environment, since other users can read a command line.
export JUPYTER_TOKEN=${password:?}
exec jupyter notebook --no-browser --ip="${host:?}" --port="${port:?}" --port-retries=0 \
    --NotebookApp.base_url="/node/$host/$port/" --NotebookApp.disable_check_xsrf=True
