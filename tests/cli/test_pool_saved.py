# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan pool on saved output. tests/live holds its counts against jobs that start."""

import pytest

from scontrol_text import MIXED_POLICY, RELEASES, nodes, saved

POLICY = """\
version: 1
clusters:
  lab:
    node_types:
      standard: {mem_per_cpu: 4G, cpus: 32, nodes: 100, partitions: [batch]}
      gpu: {mem_per_cpu: 4G, cpus: 32, nodes: 9, gpus: 4, partitions: [gpu]}
"""


@pytest.fixture
def pool(resplan):
    def ask(lines, args="", status=0):
        resplan.write("lab.yaml", POLICY)
        resplan.write("saved", "\n".join(lines))
        return resplan.json(f"pool --policy lab.yaml --from saved {args}", status)

    return ask


@pytest.mark.parametrize("release", RELEASES)
def test_reads_each_release(resplan, release):
    command = f"pool --policy {MIXED_POLICY} --from={saved(release)}"
    assert resplan.json(command)["total"] == {
        "nodes": 9, "usable_nodes": 7, "idle_nodes": 5,
        "down_nodes": 0, "drained_nodes": 1, "reserved_nodes": 1, "cpus": 352, "free_cpus": 346,
        "memory_mib": 5198 * 1024, "free_memory_mib": 5171 * 1024, "gpus": 8, "free_gpus": 7,
        "stranded_cpus": 0, "stranded_memory_mib": 0}
    assert resplan.json(f"{command} --gres=gpu:v100:1")["fit"]["jobs"] == 3
    assert resplan.json(f"{command} --gres=maya:1")["fit"]["jobs"] == 1


@pytest.mark.parametrize("state, key", [
    ("IDLE+POWERED_DOWN", "usable"), ("MIXED+PLANNED", "usable"), ("IDLE+COMPLETING", "usable"),
    ("DOWN+DRAIN", "down"), ("IDLE+NOT_RESPONDING", "down"), ("IDLE*", "down"),
    ("MIXED+DRAIN", "drained"), ("IDLE+REBOOT_REQUESTED", "drained"),
    ("IDLE+MAINTENANCE+RESERVED", "reserved"), ("IDLE+DYNAMIC_FUTURE", "usable"),
])
def test_only_usable_nodes_are_free(pool, state, key):
    total = pool(nodes("n", 1, "batch", State=state) + nodes("f", 1, "batch", State="FUTURE"))
    assert (total["total"]["nodes"], total["total"][f"{key}_nodes"]) == (1, 1)
    assert total["total"]["free_cpus"] == (32 if key == "usable" else 0)


@pytest.mark.parametrize("fields, cpus, memory_mib", [
    ({"CPUAlloc": 1, "AllocMem": 131072}, 31, 0),
    ({"CPUAlloc": 32, "AllocMem": 1024}, 0, 130048),
    ({"CPUAlloc": 8, "AllocMem": 32768}, 0, 0),
    ({"memory": 140000, "CPUAlloc": 32, "AllocMem": 131072}, 0, 0),
    ({"memory": 120000}, 0, 0),
])
def test_stranded(pool, fields, cpus, memory_mib):
    total = pool(nodes("n", 1, "batch", **fields))["total"]
    assert (total["stranded_cpus"], total["stranded_memory_mib"]) == (cpus, memory_mib)


@pytest.mark.parametrize("args, jobs, exact", [
    ("-c32", 13, True), ("-c32 -C 'a|c'", 13, True), ("-c32 -C 'a&b'", 12, True),
    ("-c32 -C 'c|a&b'", 12, True), ("-c32 -C '(b|c)&ab'", 0, True),
    ("-c32 -w n1", 1, True), ("-N2 -n2 -c32 -w 'n[9-10]'", 1, True),
    ("-N2 -n2 -c32 -w 'n[01-02]'", 0, True), ("-n64", 6, True), ("-N13 -n13 -c8", 4, False),
    ("--gres=gpu:1", 1, True),
])
def test_room_for(pool, args, jobs, exact):
    lines = (nodes("n", 12, "batch", AvailableFeatures="a,b")
             + nodes("c", 1, "batch", AvailableFeatures="c")
             + nodes("g", 1, "gpu", Gres="gpu:4(S:0-1)", GresUsed="gpu:(null):3(IDX:0,2-3)"))
    answer = pool(lines, args)
    assert (answer["fit"]["jobs"], answer["fit"]["exact"]) == (jobs, exact)
    assert "not a promise" in answer["notes"][-1]["text"]


@pytest.mark.parametrize("gres, asked, jobs", [
    ("vram:no_consume:48G", "vram:40G", 2), ("vram:no_consume:48G", "vram:49G", 0),
    ("fs:fast:no_consume:1", "fs:fast:1", 2), ("fs:no_consume", "fs", 2),
    ("vram:48G", "vram:40G", 1),
])
def test_a_resource_that_is_not_consumed_serves_every_job(pool, gres, asked, jobs):
    lines = nodes("g", 1, "gpu", Gres=f"{gres},gpu:2(S:0-1)", GresUsed="gpu:0(IDX:N/A),vram:0")
    assert pool(lines, f"-c4 --gres=gpu:1,{asked}")["fit"]["jobs"] == jobs


@pytest.mark.parametrize("gres, used, jobs, exact", [
    ("shard:a40:8(S:0-1)", "shard:a40:8(4/4,4/4)", 0, True),
    ("shard:a40:8(S:0-1)", "shard:a40:2(1/4,1/4)", 0, True),
    ("shard:a40:8(S:0-1)", "shard:a40:2(0/4,2/4)", 1, False),
    ("shard:8", "shard:2", 1, False), ("shard:8", "shard:0", 2, True),
    ("mps:200", "mps:1", 1, True),
])
def test_a_gpu_that_is_shared_out_is_not_free(pool, gres, used, jobs, exact):
    lines = nodes("g", 1, "gpu", Gres=f"gpu:a40:2,{gres}", GresUsed=f"gpu:a40:0(IDX:N/A),{used}")
    fit = pool(lines, "--gres=gpu:1")["fit"]
    assert (fit["jobs"], fit["exact"]) == (jobs, exact)


@pytest.mark.parametrize("end", ["\r", "\r\n"])
@pytest.mark.parametrize("release", RELEASES)
def test_any_line_end_reads_the_same(resplan, release, end):
    resplan.write("ends", saved(release).read_text().replace("\n", end))
    command = f"pool --policy {MIXED_POLICY} --from"
    assert resplan.json(f"{command} ends") == resplan.json(f"{command} {saved(release)}")


def test_says_when_the_gpus_in_use_are_not_shown(pool):
    answer = pool(nodes("g", 1, "gpu", Gres="gpu:4"), "--gres=gpu:1")
    assert (answer["total"]["free_gpus"], answer["fit"]["exact"]) == (None, False)
    assert "gres_use_unknown" in [note["code"] for note in answer["notes"]]


@pytest.mark.parametrize("args, status", [
    ("--mem=9T", 1), ("-p elsewhere", 0), ("-n1 : -n2", 0), ("--reservation=r", 0)])
def test_a_job_that_cannot_be_counted_has_no_count(pool, args, status):
    answer = pool(nodes("n", 1, "batch"), args, status)
    assert (answer["fit"], answer["notes"][-1]["code"]) == (None, "not_counted")


@pytest.mark.parametrize("args", ["--memory=1G", "--from", "--directives", "nosuch.sh"])
def test_wrong_usage_is_exit_2(pool, args):
    assert pool(nodes("n", 1, "batch"), args, 2)["status"] == "invalid"


def test_a_script_beside_nodes_on_standard_input(resplan):
    resplan.write("lab.yaml", POLICY)
    resplan.script("--mem=32G")
    answer = resplan.json("pool --policy lab.yaml --from - job.sh",
                          input="\n".join(nodes("n", 3, "batch")))
    assert answer["fit"]["jobs"] == 12


def test_a_varied_cluster_fits_one_screen(resplan):
    resplan.write("lab.yaml", POLICY)
    resplan.write("saved", "\n".join(
        nodes(f"r{i}n", 1, "batch", 256, CPUAlloc=i, AllocMem=500 * i,
              AvailableFeatures=f"rack{i},\x1b[2J")[0] for i in range(257)))
    lines = resplan("pool --policy lab.yaml --from saved").stdout.splitlines()
    assert 20 < len(lines) <= 25 and max(map(len, lines)) <= 80
    assert not any("\x1b" in line for line in lines)
    first = next(i for i, line in enumerate(lines) if "with a free CPU" in line) + 1
    assert sum(int(line.split()[1]) for line in lines[first:first + 8]) == 257
