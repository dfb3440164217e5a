# SPDX-License-Identifier: GPL-2.0-or-later
"""Apps that were not written for resplan, as the contents of their form.yml."""

# Other names, other widgets and one cluster.
OTHER_FORM = {
    "cluster": "ocelote",
    "form": ["secret", "n", "gb", "gpu", "kind", "resplan"],
    "attributes": {
        "secret": {"value": "hunter2"},
        "n": {"widget": "number_field", "value": 1, "max": 8},
        "gb": {"widget": "select", "options": [[size, size] for size in ("2", "6", "12")]},
        "gpu": {"widget": "check_box"},
        "kind": {"widget": "radio_button", "value": "standard",
                 "options": [["Standard", "standard"], ["Large", "high_memory"], ["Any", ""]]},
        "resplan": {"widget": "hidden_field", "data": {
            "fixed_cluster": "ocelote", "field_cores": "n", "field_mem_per_core": "gb",
            "field_gpus": "gpu", "field_node_type": "kind"}}}}


def own_fields_form(**values):
    """An app that maps only its count of cores, and has those of OnDemand's own fields too."""
    return {"cluster": "puma", "form": ["n", *values, "resplan"], "attributes": {
        **{name: {"value": value} for name, value in values.items()}, "n": {"value": 1},
        "resplan": {"widget": "hidden_field", "data": {"field_cores": "n"}}}}


# Dynamic widgets. Each cluster has its own option for the queue windfall.
DYNAMIC_FORM = {
    "cluster": ["puma", "ocelote"],
    "form": ["kind", "n", "gb", "ngpu", "bc_num_hours", "auto_queues", "resplan"],
    "attributes": {
        "kind": {"widget": "select", "options": [
            ["Any", "any", {"data-hide-ngpu": "true"}],
            ["Standard", "standard", {"data-hide-ngpu": "true"}],
            ["Huge", "hugemem", {"data-hide-ngpu": "true", "data-hide-gb": "true"}],
            ["GPU", "gpu"]]},
        "n": {"widget": "number_field", "label": "Number of CPUs", "value": 1, "required": True},
        "gb": {"widget": "number_field", "label": "RAM", "step": "any"},
        "ngpu": {"widget": "number_field", "value": 1, "min": 0, "max": 4, "required": True},
        "bc_num_hours": {"widget": "number_field", "label": "Hours", "value": 1},
        "auto_queues": {"widget": "select", "options": [
            [queue, queue, {f"data-option-for-cluster-{other}": "false"}]
            for other in ("puma", "ocelote") for queue in ("windfall", "himem_windfall")]},
        "resplan": {"widget": "hidden_field", "data": {
            "field_cluster": "cluster", "field_node_type": "kind", "field_cores": "n",
            "field_memory": "gb", "field_gpus": "ngpu", "field_hours": "bc_num_hours",
            "field_queue": "auto_queues"}}}}
