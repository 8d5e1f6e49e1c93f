################################################################################
#
# manifest
#
################################################################################

# Puts each package's licence texts in the image, and a row for it in the manifest.

MANIFEST_FILE = $(TARGET_DIR)/usr/share/lanecheck/manifest.tsv

# Virtual packages and the skeleton have no licence, and host tools are not in the image.
MANIFEST_PACKAGES = $(foreach pkg,$(sort $(filter-out host-%,$(PACKAGES))),\
	$(if $($(call UPPERCASE,$(pkg))_LICENSE_FILES),$(pkg)))

# Buildroot calls the version of a kernel tarball or of a local folder "custom".
manifest-version-linux = $(LINUX_VERSION_PROBED)
manifest-version-lanecheck = `sed -n 's/^project(lanecheck VERSION \([^ ]*\).*/\1/p' $(LANECHECK_SRCDIR)/CMakeLists.txt`

# $(1): the package's name, $(2): in upper case. board/nvidia/files.txt places NVIDIA's texts.
define manifest-add
	$(Q)printf '%s\t%s\t%s\n' $(1) "$(or $(manifest-version-$(1)),$($(2)_VERSION))" \
		'$(subst $(space)$(comma),$(comma),$($(2)_LICENSE))' >>$(MANIFEST_FILE)
	$(Q)$(foreach text,$(filter-out driver/%,$($(2)_LICENSE_FILES)),\
		$(INSTALL) -D -m 0644 $($(2)_DIR)/$(text) $(TARGET_DIR)/usr/share/licenses/$(1)/$(text) &&) true
endef

define MANIFEST_WRITE
	$(INSTALL) -D -m 0644 /dev/null $(MANIFEST_FILE)
	$(foreach pkg,$(MANIFEST_PACKAGES),$(call manifest-add,$(pkg),$(call UPPERCASE,$(pkg)))$(sep))
endef
TARGET_FINALIZE_HOOKS += MANIFEST_WRITE
