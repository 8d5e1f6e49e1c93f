################################################################################
#
# tomlplusplus
#
################################################################################

TOMLPLUSPLUS_VERSION = 3.4.0
TOMLPLUSPLUS_SOURCE = tomlplusplus_$(TOMLPLUSPLUS_VERSION)+ds.orig.tar.xz
TOMLPLUSPLUS_SITE = $(LANECHECK_DEBIAN_POOL)/main/t/tomlplusplus
TOMLPLUSPLUS_LICENSE = MIT
TOMLPLUSPLUS_LICENSE_FILES = LICENSE
TOMLPLUSPLUS_INSTALL_STAGING = YES
TOMLPLUSPLUS_INSTALL_TARGET = NO

define TOMLPLUSPLUS_INSTALL_STAGING_CMDS
	cp -r $(@D)/include/toml++ $(STAGING_DIR)/usr/include/
endef

$(eval $(generic-package))
