################################################################################
#
# toolchain-external-conda
#
################################################################################

# ci/setup/toolchain.sh pins and installs the packages.
TOOLCHAIN_EXTERNAL_CONDA_VERSION = gcc12-glibc2.28
TOOLCHAIN_EXTERNAL_CONDA_SOURCE =
TOOLCHAIN_EXTERNAL_CONDA_PREFIX_CMD = $(LANECHECK_REPO)/ci/setup/toolchain.sh
TOOLCHAIN_EXTERNAL_CONDA_LICENSE = LGPL-2.1+ (glibc), GPL-3.0+ with GCC-exception-3.1 (libgcc, libstdc++)
TOOLCHAIN_EXTERNAL_CONDA_LICENSE_FILES = \
	licenses/glibc/COPYING.LIB \
	licenses/glibc/LICENSES \
	licenses/gcc/RUNTIME.LIBRARY.EXCEPTION

define TOOLCHAIN_EXTERNAL_CONDA_EXTRACT_CMDS
	prefix=$$($(TOOLCHAIN_EXTERNAL_CONDA_PREFIX_CMD)) && \
		$(TOOLCHAIN_EXTERNAL_CONDA_PKGDIR)/adapt.sh "$$prefix" $(@D)
endef

# Buildroot moves the extracted toolchain to the host folder, and looks for the licences here.
define TOOLCHAIN_EXTERNAL_CONDA_KEEP_LICENSES
	cp -a $(TOOLCHAIN_EXTERNAL_DOWNLOAD_INSTALL_DIR)/licenses $(@D)
endef
TOOLCHAIN_EXTERNAL_CONDA_POST_PATCH_HOOKS += TOOLCHAIN_EXTERNAL_CONDA_KEEP_LICENSES

$(eval $(toolchain-external-package))
