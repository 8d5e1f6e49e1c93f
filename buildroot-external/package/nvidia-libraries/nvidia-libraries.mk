################################################################################
#
# nvidia-libraries
#
################################################################################

NVIDIA_LIBRARIES_VERSION = $(NVIDIA_INSTALLER_VERSION)
NVIDIA_LIBRARIES_SOURCE = $(NVIDIA_INSTALLER_SOURCE)
NVIDIA_LIBRARIES_SITE = $(NVIDIA_INSTALLER_SITE)
NVIDIA_LIBRARIES_DL_SUBDIR = nvidia
NVIDIA_LIBRARIES_EXTRACT_CMDS = $(NVIDIA_INSTALLER_UNPACK)
NVIDIA_LIBRARIES_LICENSE = NVIDIA Driver License Agreement, Zlib (supported-gpus.json)
NVIDIA_LIBRARIES_LICENSE_FILES = driver/LICENSE driver/supported-gpus/LICENSE
NVIDIA_LIBRARIES_DEPENDENCIES = nvidia-open-modules

define NVIDIA_LIBRARIES_INSTALL_TARGET_CMDS
	$(NVIDIA_INSTALLER_SCRIPTS)/install.sh $(NVIDIA_LIBRARIES_DIR)/driver $(TARGET_DIR)
endef

$(eval $(generic-package))
