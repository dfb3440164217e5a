# SPDX-License-Identifier: GPL-2.0-or-later
"""The policy is edited, broken and deleted under a running controller."""

import ctypes
import os
import re
import select
import time

import pytest
from editing import IN_FORCE, SAVED, after_logging, cpus_for_20g, policy, put_in_force
from preload import preloading

from cluster import ORDINARY_USER, Cluster, ClusterError, run_job

KEPT = "The last good policy stays in force."
# As the first release wrote it. Every later one must start from this.
SAVED_BY_FIRST_RELEASE = """version: 1
clusters:
  main:
    node_types:
      standard: {mem_per_cpu: 1G, cpus: 64, nodes: 1, partitions: [batch]}
"""


def reconfigure(cluster):
    def command():
        cluster.run("scontrol reconfigure", check=True)

    if cluster.release >= (23, 11):
        after_logging(cluster, IN_FORCE, command)
    else:
        command()


def start_backup(cluster, text):
    """A second controller on 127.0.0.2, with a policy file of its own."""
    first = re.search("SlurmctldHost=.*", cluster.conf_path.read_text())[0]
    cluster.extra_conf = [first, "SlurmctldHost=127.0.0.2", "SlurmctldTimeout=3"]
    cluster.write_conf()
    cluster.restart_controller()
    folder = cluster.dir / "backup"
    folder.mkdir()
    (folder / "resplan.yaml").write_text(text)
    (folder / "slurm.conf").write_text(re.sub(r"slurmctld\.(log|pid)", r"backup.\1",
                                              cluster.conf_path.read_text()))
    cluster.start_daemon("backup", "slurmctld -D", {
        "SLURM_CONF": str(folder / "slurm.conf"), "LD_PRELOAD": "libnss_wrapper.so",
        "NSS_WRAPPER_HOSTNAME": "127.0.0.2", "NSS_WRAPPER_DISABLE_DEEPBIND": "1"})
    cluster.wait_until(lambda: "in background mode" in cluster.log("backup"), "the standby", 30)


def test_an_edit_governs_the_next_job_and_is_saved(main):
    put_in_force(main, policy("2G"))
    assert run_job(main, "-n1 --mem=20G").cpus == 10
    state = main.dir / "state"
    assert [(path.name, path.read_text()) for path in state.glob("resplan*")] == [
        (SAVED, policy("2G"))]


def test_a_submission_does_not_open_the_file(main):
    libc = ctypes.CDLL(None)
    in_open = 0x20
    with open(libc.inotify_init(), "rb", buffering=0) as events:
        libc.inotify_add_watch(events.fileno(), os.fsencode(main.policy_path), in_open)
        assert [cpus_for_20g(main) for _ in range(3)] == [4] * 3
        assert not select.select([events], [], [], 0.3)[0]
        main.policy_path.read_text()
        assert select.select([events], [], [], 0)[0]


def test_a_fault_is_logged_once_and_the_last_good_policy_stays(main):
    path = main.policy_path
    faults = {
        f"{path}:6: clusters.main.node_types.standard.mem_per_cpu: 2 has no unit":
            lambda: path.write_text(policy("2")),
        f"{path} has no cluster main":
            lambda: path.write_text(policy("2G").replace("main", "other")),
        f"{path}: cannot read the policy: No such file": path.unlink,
    }
    for words, cause in faults.items():
        after_logging(main, KEPT, cause)
        assert cpus_for_20g(main) == 4
        assert words in main.log()
    time.sleep(1.5)
    assert [main.log().count(words) for words in faults] == [1] * len(faults)


def test_a_valid_half_of_a_file_is_not_taken_while_it_grows(main):
    before = main.log().count(IN_FORCE)
    with main.policy_path.open("wb", buffering=0) as file:
        file.write(policy("2G").encode())
        for _ in range(15):
            time.sleep(0.1)
            file.write(b"# more\n")
        after_logging(main, IN_FORCE, lambda: file.write(b"mode: warn\n"))
    assert main.log().count(IN_FORCE) == before + 1
    assert cpus_for_20g(main) == 1


def test_the_last_good_policy_outlives_a_reconfigure_and_a_restart(main):
    put_in_force(main, policy("4G"))
    after_logging(main, KEPT, lambda: main.policy_path.write_text("version: ["))
    reconfigure(main)
    assert cpus_for_20g(main) == 5
    main.stop_controller()
    main.start_controller()
    assert cpus_for_20g(main) == 5
    put_in_force(main, policy("2G"))
    assert cpus_for_20g(main) == 10


def test_the_plugin_can_be_switched_off_and_on_by_reconfiguring(main):
    for plugins, cpus in ((None, 1), ("resplan", 4)):
        main.plugins = plugins
        main.write_conf()
        main.run("scontrol reconfigure", check=True)
        main.wait_until(lambda: cpus_for_20g(main) == cpus, f"jobs to get {cpus} CPUs", 30)
    put_in_force(main, policy("2G"))
    assert cpus_for_20g(main) == 10


def test_only_with_no_good_policy_ever_does_the_controller_not_start(main):
    saved = main.dir / "state" / SAVED
    main.stop_controller()
    saved.unlink()
    main.policy_path.write_text(policy("2"))
    with pytest.raises(ClusterError, match=r"resplan.yaml:6: .* no earlier policy"):
        main.start_controller()
    saved.write_text(SAVED_BY_FIRST_RELEASE)
    main.start_controller()
    assert cpus_for_20g(main) == 20


def test_a_backup_controller_saves_its_policy_only_once_it_is_in_control():
    with Cluster(policy("5G")) as cluster:
        start_backup(cluster, policy("2G"))
        saved = cluster.dir / "state" / SAVED
        assert cpus_for_20g(cluster) == 4
        time.sleep(0.5)
        assert saved.read_text() == policy("5G")
        cluster.stop_controller()
        cluster.wait_until(lambda: "Running as primary" in cluster.log("backup"), "the takeover")
        assert cpus_for_20g(cluster) == 10
        cluster.wait_until(lambda: saved.read_text() == policy("2G"), "the backup's copy", 10)


def test_a_directory_service_that_hangs_holds_up_nothing(tmp_path):
    answers = tmp_path / "answers"
    exempt = "exempt: {users: [remote, unheard-of]}"
    env = {**preloading("slow_directory", tmp_path), "DIRECTORY_ANSWERS": str(answers)}
    with Cluster(policy("5G", exempt), controller_env=env) as cluster:
        assert "the directory service is slow" in cluster.log()
        assert cpus_for_20g(cluster, user=ORDINARY_USER) == 4
        put_in_force(cluster, policy("2G", exempt))
        assert cpus_for_20g(cluster, user=ORDINARY_USER) == 10
        after_logging(cluster, "this host has no user unheard-of", answers.touch)
        cluster.wait_until(lambda: cpus_for_20g(cluster, user=ORDINARY_USER) == 1, "the exemption")


def test_a_file_system_that_hangs_holds_up_no_stop_start_or_reconfigure(tmp_path):
    stalls = tmp_path / "stalls"
    env = {**preloading("slow_policy", tmp_path), "POLICY_STALLS": str(stalls)}
    with Cluster(policy("5G"), controller_env=env) as cluster:
        stalls.write_text("stat too")
        cluster.policy_path.write_text(policy("2G"))
        assert cpus_for_20g(cluster) == 4
        after_logging(cluster, "its file system does not answer", cluster.restart_controller)
        assert cpus_for_20g(cluster) == 4
        assert cluster.resplan("status")["plugin"]["failed_reload"]["mended"] is False

        # Before 23.11, only a change of the list makes a reconfigure stop and start the plugins.
        stalls.write_text("")
        cluster.plugins = "resplan,require_timelimit"
        cluster.write_conf()
        after_logging(cluster, f"{SAVED}{IN_FORCE}",
                      lambda: cluster.run("scontrol reconfigure", check=True))
        assert cpus_for_20g(cluster, "-t1") == 4

        after_logging(cluster, f"resplan.yaml{IN_FORCE}", stalls.unlink)
        assert cpus_for_20g(cluster, "-t1") == 10
        assert cluster.resplan("status")["plugin"]["failed_reload"]["mended"]
