################################################################################
#
# ndctl
#
################################################################################

NDCTL_VERSION = 81
NDCTL_SOURCE = ndctl_$(NDCTL_VERSION).orig.tar.gz
NDCTL_SITE = $(LANECHECK_DEBIAN_POOL)/main/n/ndctl
NDCTL_LICENSE = GPL-2.0 (tools), LGPL-2.1 (libraries), CC0-1.0, MIT
NDCTL_LICENSE_FILES = \
	COPYING \
	LICENSES/other/CC0-1.0 \
	LICENSES/other/MIT \
	LICENSES/preferred/GPL-2.0 \
	LICENSES/preferred/LGPL-2.1
NDCTL_DEPENDENCIES = host-pkgconf iniparser json-c keyutils kmod libtraceevent libtracefs util-linux

NDCTL_CONF_OPTS = \
	-Dbashcompletiondir=no \
	-Ddocs=disabled \
	-Diniparserdir=$(STAGING_DIR)/usr/include/iniparser \
	-Dsystemd=disabled \
	-Dversion-tag=$(NDCTL_VERSION)

$(eval $(meson-package))
