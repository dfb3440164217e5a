# SPDX-License-Identifier: GPL-2.0-or-later
"""How fix --write and init save a file."""

import fcntl
import os
import resource
import signal
import struct

import pytest

from drafts import draft
from scontrol_text import cluster_text, nodes

ACCESS_LIST = "system.posix_acl_access"
# An ACL as Linux stores it, by which user 1 may read.
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in [
    (1, 7, -1), (2, 4, 1), (4, 0, -1), (16, 4, -1), (32, 1, -1)])
NEW = "init real/file --from saved"


@pytest.fixture(params=["fix", "merge"])
def saving(request, resplan):
    """A command that changes a file, the file, and what only the new text has."""
    if request.param == "fix":
        path = resplan.write("real/file", "#!/bin/bash\n#SBATCH -t 2h\n")
        return "fix --write real/file", path, "2:00:00"
    draft(resplan, cluster_text(nodes("a", 2, "batch")))
    path = resplan.write("real/file", (resplan.folder / "new.yaml").read_text())
    resplan.write("saved", cluster_text(nodes("a", 3, "batch")))
    return f"{NEW} --merge", path, "a[1-3]"


def test_the_file_behind_a_link_is_replaced_and_keeps_its_permissions(resplan, saving):
    command, path, mark = saving
    os.setxattr(path, ACCESS_LIST, ACL)
    (resplan.folder / "link").symlink_to(path)
    with path.open() as reader:
        resplan.json(command.replace("real/file", "link"))
        assert mark not in reader.read()
    assert (resplan.folder / "link").is_symlink() and mark in path.read_text()
    assert (path.stat().st_mode & 0o7777, os.listdir(path.parent)) == (0o741, ["file"])
    assert os.getxattr(path, ACCESS_LIST) == ACL


def test_the_folders_default_acl_is_not_taken_on(resplan, saving):
    command, path, mark = saving
    os.setxattr(path.parent, "system.posix_acl_default", ACL)
    resplan.json(command)
    assert mark in path.read_text() and ACCESS_LIST not in os.listxattr(path)


def test_a_hard_link_is_not_split(resplan, saving):
    command, path, mark = saving
    os.link(path, resplan.folder / "twin")
    assert "hard link" in resplan.notes(command, 3)["cannot_write"]["text"]
    assert mark not in path.read_text() and path.samefile(resplan.folder / "twin")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_waits_until_the_save_is_over(resplan, saving, number):
    command, path, mark = saving

    def signal_at_the_first_new_file():
        signal.signal(number, signal.SIG_DFL)
        folder = os.open(path.parent, os.O_RDONLY)
        os.set_inheritable(folder, True)
        fcntl.fcntl(folder, fcntl.F_SETSIG, number)
        fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_CREATE)

    result = resplan(command, preexec_fn=signal_at_the_first_new_file, close_fds=False)
    assert result.returncode == -number
    assert mark in path.read_text() and os.listdir(path.parent) == ["file"]


def run_out_of_room():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))


def test_a_write_that_fails_halfway_loses_nothing(resplan, saving):
    command, path, _ = saving
    before = path.read_text()
    result = resplan(command, preexec_fn=run_out_of_room)
    assert result.returncode == 3 and "Cannot write real/file" in result.stderr
    assert (path.read_text(), os.listdir(path.parent)) == (before, ["file"])


def test_half_a_new_policy_is_not_left(resplan):
    resplan.write("saved", cluster_text(nodes("a", 2, "batch")))
    (resplan.folder / "real").mkdir()
    result = resplan(NEW, preexec_fn=run_out_of_room)
    assert result.returncode == 3 and "Cannot write real/file" in result.stderr
    assert os.listdir(resplan.folder / "real") == []
