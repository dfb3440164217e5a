# SPDX-License-Identifier: GPL-2.0-or-later
# For Rocky Linux and its kin. See docs/install.md.

%bcond_without plugin

%if %{with plugin}
# Slurm is the site's own, so it is no BuildRequires: dnf builddep would fetch another. For one that
# is not under /usr, define slurm_prefix and slurm_plugin_dir.
%global slurm_header %{?slurm_prefix}%{!?slurm_prefix:%{_prefix}}/include/slurm/slurm.h
%{!?slurm_version:%global slurm_version %(rpm -qf --qf '%%{version}' %{slurm_header} 2>/dev/null | grep '^[0-9]' || echo 0)}
%{!?slurm_plugin_dir:%global slurm_plugin_dir %{_libdir}/slurm}
# slurm-devel-ohpc goes with slurm-slurmctld-ohpc. A prefix that no package fills needs none.
%global slurmctld_package %(rpm -qf --qf '%%{name}' %{slurm_header} 2>/dev/null | sed -n s/-devel/-slurmctld/p | grep . || echo %{?slurm_prefix:none}%{!?slurm_prefix:slurm-slurmctld})
%global __provides_exclude_from ^%{slurm_plugin_dir}/
%endif

Name:           resplan
Version:        0.2.0
Release:        1%{?dist}
Summary:        Preview of the CPUs and memory that a Slurm job will get
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  jansson-devel
BuildRequires:  libyaml-devel
BuildRequires:  make
BuildRequires:  scdoc

%description
On a cluster with a fixed amount of memory for each CPU, resplan reads a job
script or sbatch's options and prints what the job will be granted, and why.

This package has the command, for login nodes and web hosts. It works without
Slurm.

%package ondemand
Summary:        Preview of a Slurm job in the forms of Open OnDemand
BuildArch:      noarch
Requires:       resplan >= %{version}

%description ondemand
While a user fills in the form of an interactive app, this shows the CPUs and
memory that the job will be granted, and Launch asks for just that.

It belongs on the web host, and runs in OnDemand's own Ruby. It needs neither
Slurm nor the plugin there.

%if %{with plugin}
%package slurm-plugin
# With Slurm's version in its own, a plugin that is rebuilt for a newer Slurm is an upgrade.
Release:        %{release}.slurm%{slurm_version}
Summary:        Slurm plugin that keeps a job's memory in step with its CPUs
%if "%{slurmctld_package}" != "none"
Requires:       %{slurmctld_package}%{?_isa} = %{slurm_version}
%endif
Recommends:     resplan

%description slurm-plugin
On a cluster with a fixed amount of memory for each CPU, this job_submit plugin
gives each job the CPUs that its memory needs, on the right type of node.

It belongs on the hosts that run slurmctld, and loads only into the version of
Slurm that it was built against: %{slurm_version}.
%endif

%prep
%autosetup

%build
%set_build_flags
%make_build V=1 SLURM_PREFIX=%{?slurm_prefix}

%install
%{__make} V=1 install-ondemand DESTDIR=%{buildroot} PREFIX=%{_prefix} SLURM_PREFIX=%{?slurm_prefix}
%if %{with plugin}
%{__make} V=1 install-plugin DESTDIR=%{buildroot} PREFIX=%{_prefix} SLURM_PREFIX=%{?slurm_prefix} \
    PLUGIN_DIR=%{slurm_plugin_dir}
# rpmbuild strips and scans only what is executable.
chmod 755 %{buildroot}%{slurm_plugin_dir}/job_submit_resplan.so
%endif

%check
%{buildroot}%{_bindir}/resplan check etc/resplan.yaml
%if %{with plugin}
test "$(SLURM_PREFIX=%{?slurm_prefix} scripts/slurm-version)" = %{slurm_version}
%endif

%files
%license COPYING
%doc README.md CHANGELOG.md docs
%{_bindir}/resplan
%dir %{_datadir}/resplan
%{_datadir}/resplan/examples/
%{_datadir}/bash-completion/
%{_mandir}/man1/resplan.1*
%{_mandir}/man5/resplan.yaml.5*

%files ondemand
%license COPYING
%{_datadir}/resplan/ondemand-example/
/var/www/ood/apps/sys/resplan/
/var/www/ood/public/resplan.js
/var/www/ood/public/resplan/

%if %{with plugin}
%files slurm-plugin
%license COPYING
%{slurm_plugin_dir}/job_submit_resplan.so
%{_mandir}/man8/job_submit_resplan.8*
%endif

%changelog
* Thu Dec 31 2026 Resplan maintainers <maintainers@users.noreply.resplan.example> - 0.2.0-1
- See CHANGELOG.md.

* Fri Dec 25 2026 Resplan maintainers <maintainers@users.noreply.resplan.example> - 0.1.0-1
- First release.
