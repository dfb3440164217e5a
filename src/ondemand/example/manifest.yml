# SPDX-License-Identifier: GPL-2.0-or-later
name: Jupyter Notebook
category: Interactive Apps
subcategory: Servers
role: batch_connect
icon: fa://book
description: |
  Starts a Jupyter Notebook server on a compute node, and shows beforehand what the job will get.
