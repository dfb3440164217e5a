# SPDX-License-Identifier: GPL-2.0-or-later
# The source archive, and the packages that are built from it. See docs/install.md.

PACKAGE_DIR := $(BUILD)/packages
SOURCE_NAME := resplan-$(VERSION)
SOURCE_ARCHIVE := $(PACKAGE_DIR)/$(SOURCE_NAME).tar.gz
RPMBUILD_FLAGS ?=

# A package's build is not part of this one, and takes none of its variables.
APART := env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u BUILD -u SLURM_PREFIX

PACKAGES_test-packages += build cluster live ondemand browser package

.PHONY: dist deb rpm test-packages
dist: $(SOURCE_ARCHIVE)

# The files that git knows, as they are now.
$(SOURCE_ARCHIVE): FORCE
	@mkdir -p $(@D)
	$(Q)git ls-files -z >$@.list
	$(Q)tar --create --gzip --file=$@ --owner=0 --group=0 --transform='s,^,$(SOURCE_NAME)/,S' \
		--null --files-from=$@.list
	@rm $@.list

deb: $(SOURCE_ARCHIVE)
	$(if $(SLURM_HEADERS_SUM),,$(info $(NO_PLUGIN)))
	$(Q)rm -rf $(PACKAGE_DIR)/deb
	$(Q)mkdir $(PACKAGE_DIR)/deb
	$(Q)tar --extract --file=$< --directory=$(PACKAGE_DIR)/deb
	cd $(PACKAGE_DIR)/deb/$(SOURCE_NAME) && $(APART) dpkg-buildpackage --no-sign \
		$(if $(SLURM_HEADERS_SUM),,--build-profiles=pkg.resplan.noplugin)
	$(Q)rm -rf $(PACKAGE_DIR)/deb/$(SOURCE_NAME)
	@ls $(PACKAGE_DIR)/deb/*.deb

RPM_SLURM = --define "slurm_version $$(scripts/slurm-version)" $(if $(SLURM_PREFIX), \
	--define 'slurm_prefix $(SLURM_PREFIX)' \
	--define "slurm_plugin_dir $$(scripts/slurm-plugin-dir)")

rpm: $(SOURCE_ARCHIVE)
	$(if $(SLURM_HEADERS_SUM),,$(info $(NO_PLUGIN)))
	$(Q)rm -rf $(PACKAGE_DIR)/rpm
	$(APART) rpmbuild -ba --define '_topdir $(abspath $(PACKAGE_DIR)/rpm)' \
		--define '_sourcedir $(abspath $(PACKAGE_DIR))' $(RPMBUILD_FLAGS) \
		$(if $(SLURM_HEADERS_SUM),$(RPM_SLURM),--without plugin) \
		packaging/resplan.spec
	@ls $(PACKAGE_DIR)/rpm/RPMS/*/*.rpm

# Each of its clones is compiled from nothing, which is too slow for make test.
test-packages:
	$(PYTHON) -m pytest tests/package/check_packages.py
