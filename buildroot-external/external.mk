LANECHECK_REPO = $(abspath $(BR2_EXTERNAL_LANECHECK_PATH)/..)

# The host's Debian mirror, unless DEBIAN_MIRROR names another.
LANECHECK_DEBIAN_POOL := $(shell . $(LANECHECK_REPO)/ci/setup/common.sh && debian_mirror)/pool

include $(sort $(wildcard $(BR2_EXTERNAL_LANECHECK_PATH)/toolchain/*/*.mk))
include $(BR2_EXTERNAL_LANECHECK_PATH)/package/nvidia-installer.mk
include $(sort $(wildcard $(BR2_EXTERNAL_LANECHECK_PATH)/package/*/*.mk))
include $(BR2_EXTERNAL_LANECHECK_PATH)/manifest.mk
include $(BR2_EXTERNAL_LANECHECK_PATH)/legal-info.mk

define LANECHECK_CHECK_KERNEL_CONFIG
	$(LANECHECK_REPO)/board/kernel/check-config.sh $(LINUX_DIR)/.config \
		$(LINUX_KCONFIG_FILE) $(LINUX_KCONFIG_FRAGMENT_FILES)
endef
LINUX_PRE_BUILD_HOOKS += LANECHECK_CHECK_KERNEL_CONFIG

# Buildroot tells curl where the certificates are only with OpenSSL or wolfSSL.
# Without this, it would refuse every HTTPS server.
LIBCURL_CONF_OPTS += --with-ca-bundle=/etc/ssl/certs/ca-certificates.crt
