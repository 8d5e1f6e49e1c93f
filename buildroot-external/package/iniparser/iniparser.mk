################################################################################
#
# iniparser
#
################################################################################

INIPARSER_VERSION = 4.2.6
INIPARSER_SOURCE = iniparser_$(INIPARSER_VERSION).orig.tar.xz
INIPARSER_SITE = $(LANECHECK_DEBIAN_POOL)/main/i/iniparser
INIPARSER_LICENSE = MIT
INIPARSER_LICENSE_FILES = LICENSE
INIPARSER_INSTALL_STAGING = YES
INIPARSER_CONF_OPTS = -DBUILD_STATIC_LIBS=OFF

$(eval $(cmake-package))
