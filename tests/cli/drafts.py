# SPDX-License-Identifier: GPL-2.0-or-later
"""Policies that resplan init drafts from saved output."""

import yaml


def cluster_of(text, name=None):
    clusters = yaml.load(text, yaml.BaseLoader)["clusters"]
    return clusters[name or next(iter(clusters))]


def draft(resplan, text):
    """The cluster of a new policy that check has accepted, and the notes by their codes."""
    resplan.write("saved", text)
    answer = resplan.json("init --from saved")
    resplan.write("new.yaml", answer["text"])
    resplan.json("check new.yaml")
    return cluster_of(answer["text"]), {note["code"]: note for note in answer["notes"]}
