# SPDX-License-Identifier: GPL-2.0-or-later
"""A cluster of one node, and edits of its policy while it runs."""

IN_FORCE = " is in force "
SAVED = "resplan.last-good.yaml"


def policy(ratio="5G", keys=""):
    """Its nodes are large enough for every ratio that a test edits in."""
    return f"""version: 1
{keys}
clusters:
  main:
    node_types:
      standard: {{mem_per_cpu: {ratio}, cpus: 64, nodes: 1, partitions: [batch]}}
"""


def after_logging(cluster, words, action):
    """Acts, and waits until the controller has logged the words once more."""
    before = cluster.log().count(words)
    action()
    cluster.wait_until(lambda: cluster.log().count(words) > before, f"'{words}' in the log", 30)


def put_in_force(cluster, text):
    if cluster.policy_path.is_file() and cluster.policy_path.read_text() == text:
        return
    after_logging(cluster, IN_FORCE, lambda: cluster.policy_path.write_text(text))


def cpus_for_20g(cluster, args="", user=None):
    return int(cluster.job(cluster.submit(f"--hold -n1 --mem=20G {args}", user=user))["NumCPUs"])
