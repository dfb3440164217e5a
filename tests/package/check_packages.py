# SPDX-License-Identifier: GPL-2.0-or-later
"""make test-packages: resplan as a site gets it, from a clone of the last commit.

Packages are unpacked into temporary folders. Nothing is installed on the machine.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from cluster import ROOT, Cluster, clean_environment, run_job
from portal import Server, environment, manuals_blocks, start_browser, write_manuals_app

PLUGIN = "job_submit_resplan.so"
CLI_PACKAGE = "resplan"
PLUGIN_PACKAGE = "resplan-slurm-plugin"
ONDEMAND_PACKAGE = "resplan-ondemand"
PAGES = {"resplan.1", "resplan.yaml.5", "job_submit_resplan.8"}
MAIN_JOB = "-n1 --mem=50G"
CPUS = len(os.sched_getaffinity(0))


def run(*argv, cwd=None):
    env = {**clean_environment(), "DEB_BUILD_OPTIONS": f"parallel={CPUS}"}
    env.pop("BUILD", None)
    result = subprocess.run(argv, cwd=cwd, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def made(folder, *arguments):
    """A new clone in which make has run, and which that left clean."""
    clone = folder / "clone"
    run("git", "clone", ROOT, clone)
    run("make", *arguments, cwd=clone)
    assert run("git", "status", "--porcelain", cwd=clone) == ""
    return clone


def take_packages(clone, folder):
    """Moves the packages out, and removes the clone so that nothing can lean on it."""
    taken = Path(shutil.move(clone / "build/packages", folder))
    shutil.rmtree(clone)
    return taken


def check_installed(root):
    """The files under root are whole, leave the site's alone, and do the main job."""
    assert {page.name.removesuffix(".gz") for page in root.glob("**/man/man?/*")} == PAGES
    assert not (root / "etc").exists()
    [plugin] = root.rglob(PLUGIN)
    [command] = root.glob("**/bin/resplan")
    [policy] = root.glob("**/share/resplan/examples/resplan.yaml")
    with Cluster(policy, nodes={"standard": 1, "high_memory": 0, "gpu": 0},
                 plugin_dirs=[plugin.parent]) as puma:
        assert str(plugin) in Path(f"/proc/{puma.pids['slurmctld']}/maps").read_text()
        preview = puma.output([command, *MAIN_JOB.split()])
        grant = run_job(puma, MAIN_JOB)
    assert "10 CPUs, 50G" in preview
    assert (grant.cpus, grant.memory_mib) == (10, 50 * 1024)


def switch_on_ondemand(root):
    """Runs the manual's commands under root, and gives the adapter its settings and its policy as
    the manual does. Returns the web server's environment."""
    config = root / "etc/ood/config"
    registered = root / "var/lib/ondemand-nginx/config/apps/sys"
    for folder in (config / "ondemand.d", config / "clusters.d", root / "etc/slurm", registered):
        folder.mkdir(parents=True)
    # The one program of OnDemand's own is not here.
    commands = re.sub(r"(?m)^/opt/ood/.*", "", manuals_blocks("Install")[0])
    run("sh", "-ec", re.sub(r"(?<=[ >])/", "./", commands), cwd=root)
    [app] = registered.iterdir()
    assert (root / "var/www/ood/apps/sys" / app.stem / "config.ru").exists()
    [script] = yaml.safe_load((config / "ondemand.d/resplan.yml").read_text())[
        "custom_javascript_files"]
    assert (root / "var/www/ood/public" / script).exists()
    # These switch on `live`. With no controller to ask, Launch must still work.
    (config / "resplan.yml").write_text(manuals_blocks("Settings")[0])
    conf = root / "etc/slurm/slurm.conf"
    conf.write_text("ClusterName=puma\n")
    shutil.copy(root / "usr/share/resplan/examples/resplan.yaml", conf.parent)
    (config / "clusters.d/puma.yml").write_text(json.dumps({"v2": {"job": {"conf": str(conf)}}}))
    env = environment(OOD_CLUSTERS=config / "clusters.d", RESPLAN_SETTINGS=config / "resplan.yml")
    del env["RESPLAN_COMMAND"], env["RESPLAN_POLICY"]
    return env


def check_ondemand(root):
    """The manual's steps, with the files under root: the example where an author tries it, and an
    app that opts in."""
    ood = root / "var/www/ood"
    link = ood / "apps/sys/resplan/bin/resplan"
    assert os.readlink(link) == "/usr/bin/resplan"
    link.unlink()
    link.symlink_to(root / "usr/bin/resplan")
    app = shutil.copytree(root / "usr/share/resplan/ondemand-example", root / "ondemand/dev/app")
    assert os.access(app / "template/script.sh", os.X_OK)
    assert '"/var/www/ood/apps/sys/resplan/lib/resplan"' in (app / "submit.yml.erb").read_text()
    env = {**switch_on_ondemand(root), "RESPLAN_TRIAL_OOD": str(ood), "RESPLAN_TRIAL_APP": str(app)}
    with Server(root, env) as server, start_browser(root / "profile") as browser:
        wait = WebDriverWait(browser, 60)

        def text_of(name):
            return browser.find_element(By.ID, name).text

        def launch(memory):
            wait.until(lambda _: f"Memory\n{memory}" in text_of("resplan-preview"))
            browser.find_element(By.NAME, "commit").click()
            assert f"Memory: {memory}" in wait.until(lambda _: text_of("card"))
            assert "built-in" not in text_of("card")
            return json.loads(text_of("native"))

        browser.get(server.url)
        wait.until(lambda _: "Memory" in text_of("resplan-preview"))
        browser.find_element(By.ID, "batch_connect_session_context_memory").send_keys("50 GB")
        assert "--mem=50G" in launch("50G")
        write_manuals_app(app, ood / "apps/sys")
        browser.get(server.url)
        assert "--ntasks=8" in launch("40G")
    name, *words = manuals_blocks("resplan form")[0].split()
    assert json.loads(run(root / "usr/bin" / name, *words))["status"] == "planned"


@pytest.fixture(scope="module")
def slurm_version():
    return run("slurmctld", "-V").split()[-1]


@pytest.fixture(scope="module")
def debs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    packages = take_packages(made(folder, "deb"), folder)
    return {path.name.partition("_")[0]: path for path in packages.glob("deb/*.deb")}


@pytest.fixture(scope="module")
def rpms(tmp_path_factory):
    """Debian's rpm knows of no installed package, and lacks two of Rocky's settings."""
    folder = tmp_path_factory.mktemp("rpm")
    flags = (f"--nodeps --dbpath {folder}/db --define '_libdir /usr/lib64' "
             "--define '__os_install_post bash /usr/lib/rpm/brp-compress'")
    packages = take_packages(made(folder, "rpm", f"RPMBUILD_FLAGS={flags}"), folder)
    return {re.sub(r"-\d.*", "", path.name): path for path in packages.glob("rpm/RPMS/*/*.rpm")}


def deb_field(package, name):
    return run("dpkg-deb", "--field", package, name)


def rpm_query(package, *options):
    return run("rpm", "--dbpath", package.parent / "db", "--query", "--package", *options, package)


def stanza(name, version):
    return f"Package: {name}\nVersion: {version}\nArchitecture: all"


def simulate_upgrade(folder, installed, offered):
    """What apt's full-upgrade would install and remove on a pretend system in the folder."""
    (folder / "status").write_text("".join(
        f"{package}\nStatus: install ok installed\n\n" for package in installed))
    (folder / "Packages").write_text(f"{offered}\nFilename: offered.deb\nSize: 1\n")
    output = run("apt-get", "--simulate", f"--with-source={folder}/Packages",
                 f"-oDir::State::status={folder}/status",
                 *(f"-oDir::{part}={folder}" for part in ("Etc", "State", "Cache")), "full-upgrade")
    return re.findall(r"^(Inst|Remv) (\S+)", output, re.MULTILINE)


def test_a_clone_and_make_install_do_the_main_job(tmp_path):
    root = tmp_path / "root"
    shutil.rmtree(made(tmp_path, f"-j{CPUS}", "install", f"DESTDIR={root}"))
    check_installed(root)


def test_the_debs_do_the_main_job(debs, tmp_path):
    for name in (CLI_PACKAGE, PLUGIN_PACKAGE):
        run("dpkg-deb", "--extract", debs[name], tmp_path)
    check_installed(tmp_path)
    assert (tmp_path / run(ROOT / "scripts/slurm-plugin-dir").lstrip("/") / PLUGIN).exists()


def test_the_rpms_do_the_main_job(rpms, tmp_path):
    for name in (CLI_PACKAGE, PLUGIN_PACKAGE):
        run("sh", "-c", 'rpm2cpio "$0" | cpio --extract --make-directories', rpms[name],
            cwd=tmp_path)
    check_installed(tmp_path)
    assert (tmp_path / "usr/lib64/slurm" / PLUGIN).exists()


def test_the_ondemand_deb_previews_and_launches(debs, tmp_path):
    for name in (CLI_PACKAGE, ONDEMAND_PACKAGE):
        run("dpkg-deb", "--extract", debs[name], tmp_path)
    check_ondemand(tmp_path)


def test_the_ondemand_rpm_previews_and_launches(rpms, tmp_path):
    for name in (CLI_PACKAGE, ONDEMAND_PACKAGE):
        run("sh", "-c", 'rpm2cpio "$0" | cpio --extract --make-directories', rpms[name],
            cwd=tmp_path)
    check_ondemand(tmp_path)


def test_the_ondemand_package_needs_the_command_and_no_slurm(debs, rpms):
    for needs in (deb_field(debs[ONDEMAND_PACKAGE], "Depends"),
                  rpm_query(rpms[ONDEMAND_PACKAGE], "-R")):
        assert "resplan" in needs and "slurm" not in needs


def test_the_command_needs_no_slurm(debs, rpms):
    for needs in (deb_field(debs[CLI_PACKAGE], "Depends"), rpm_query(rpms[CLI_PACKAGE], "-R")):
        assert "libyaml" in needs and "slurm" not in needs


@pytest.mark.parametrize("step, revision, upgraded", [
    (0, "-2", True), (0, "-1+deb12u9", True), (1, "-1", False), (1, "~rc1-1", False),
])
def test_apt_upgrades_slurm_only_within_the_plugins_version_and_keeps_the_plugin(
        debs, slurm_version, tmp_path, step, revision, upgraded):
    release, _, micro = slurm_version.rpartition(".")
    offered = stanza("slurmctld", f"{release}.{int(micro) + step}{revision}")
    installed = [run("dpkg-deb", "--field", debs[PLUGIN_PACKAGE]), stanza("libc6", "9"),
                 stanza("libyaml-0-2", "1"), stanza("slurmctld", f"{slurm_version}-1")]
    actions = simulate_upgrade(tmp_path, installed, offered)
    assert actions == ([("Inst", "slurmctld")] if upgraded else [])


def test_the_plugins_rpm_takes_only_its_own_slurm(rpms, slurm_version):
    needs = rpm_query(rpms[PLUGIN_PACKAGE], "--requires")
    assert re.findall(r"^slurm-slurmctld\S* = (.*)", needs, re.MULTILINE) == [slurm_version]


def spec_says(home, option, *defines):
    """Of the spec, with an RPM database of the test's own."""
    (home / ".rpmmacros").write_text(f"%_dbpath {home}/db\n%_topdir {home}/top\n")
    return run("env", f"HOME={home}", "rpmspec", "--query", option,
               *(f"--define={define}" for define in defines), ROOT / "packaging/resplan.spec")


def test_the_spec_makes_dnf_fetch_no_slurm(tmp_path):
    needed = spec_says(tmp_path, "--buildrequires")
    assert "gcc" in needed and "slurm" not in needed
    assert "slurmctld" not in spec_says(tmp_path, "--requires", f"slurm_prefix {tmp_path}")


def test_the_spec_follows_openhpcs_package_of_the_headers(tmp_path):
    prefix = f"slurm_prefix {tmp_path}"
    header = f"{tmp_path}/include/slurm/slurm.h"
    spec_says(tmp_path, "--requires", prefix)
    (tmp_path / "headers.spec").write_text(
        "Name: slurm-devel-ohpc\nVersion: 23.11.10\nRelease: 1\nSummary: x\nLicense: x\n"
        f"%description\n%install\ninstall -D /dev/null %{{buildroot}}{header}\n%files\n{header}\n")
    run("env", f"HOME={tmp_path}", "rpmbuild", "-bb", tmp_path / "headers.spec")
    run("env", f"HOME={tmp_path}", "rpm", "--install", "--justdb", "--nodeps",
        *tmp_path.glob("top/RPMS/*/*.rpm"))
    assert re.search(r"(?m)^slurm-slurmctld-ohpc\S* = 23.11.10$",
                     spec_says(tmp_path, "--requires", prefix))


def test_versions_are_the_projects_and_the_plugins_names_its_slurm(debs, rpms, slurm_version):
    version = re.search("VERSION := (.*)", (ROOT / "Makefile").read_text())[1]
    assert deb_field(debs[CLI_PACKAGE], "Version") == version
    assert deb_field(debs[PLUGIN_PACKAGE], "Version") == f"{version}+slurm{slurm_version}"
    assert rpm_query(rpms[CLI_PACKAGE], "--queryformat=%{version}") == version
    assert rpm_query(rpms[PLUGIN_PACKAGE], "--queryformat=%{release}").endswith(slurm_version)


def test_no_package_runs_a_script_that_could_touch_a_policy_or_a_daemon(debs, rpms, tmp_path):
    for name in (CLI_PACKAGE, PLUGIN_PACKAGE, ONDEMAND_PACKAGE):
        run("dpkg-deb", "--control", debs[name], tmp_path / name)
        assert set(os.listdir(tmp_path / name)) == {"control", "md5sums"}
        assert rpm_query(rpms[name], "--scripts") == ""


def test_without_slurms_headers_all_but_the_plugin_is_packaged(tmp_path):
    clone = made(tmp_path, "deb", f"SLURM_PREFIX={tmp_path}/absent")
    names = {path.name.partition("_")[0] for path in clone.glob("build/packages/deb/*.deb")}
    assert names == {CLI_PACKAGE, f"{CLI_PACKAGE}-dbgsym", ONDEMAND_PACKAGE}


def test_lintian_has_no_warning(debs):
    [changes] = debs[CLI_PACKAGE].parent.glob("*.changes")
    run("lintian", "--fail-on=error,warning", changes)


def test_rpmlint_has_no_error(rpms):
    run("rpmlint", "--rpmlintrc", ROOT / "packaging/resplan.rpmlintrc", *rpms.values())
