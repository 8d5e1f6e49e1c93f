################################################################################
#
# lanecheck
#
################################################################################

LANECHECK_SITE = $(LANECHECK_REPO)
LANECHECK_SITE_METHOD = local
LANECHECK_LICENSE = Apache-2.0, NVIDIA CUDA Toolkit EULA (CUDA runtime)
LANECHECK_LICENSE_FILES = LICENSE cuda/LICENSE
LANECHECK_SUBDIR = bench
LANECHECK_SUPPORTS_IN_SOURCE_BUILD = NO
LANECHECK_DEPENDENCIES = \
	cli11 fmt json-for-modern-cpp libcsv libsodium pugixml rdma-core simdutf tomlplusplus zlib

# CMake globs for sources, so a file that has left the checkout must leave the copy too.
LANECHECK_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = \
	--delete --exclude=buildroot-build --include=/bench --include=/configs --include=/LICENSE --exclude='/*'

LANECHECK_CUDA = $(shell $(LANECHECK_REPO)/ci/setup/toolchain.sh)
LANECHECK_CONF_OPTS = \
	-DCMAKE_CUDA_COMPILER=$(LANECHECK_CUDA)/bin/nvcc \
	-DCMAKE_CUDA_HOST_COMPILER=$(TARGET_CXX) \
	-DCMAKE_UNITY_BUILD=ON

# CMake 3.25 does not find the runtime where conda puts it.
LANECHECK_CONF_OPTS += -DCUDA_CUDART=$(LANECHECK_CUDA)/targets/x86_64-linux/lib/libcudart.so

# ccache makes the sysroot's path relative, and CMake then misreads the compiler's own include path.
LANECHECK_CONF_ENV = CCACHE_DISABLE=1

define LANECHECK_COPY_CUDA_LICENSE
	cp -r $(LANECHECK_CUDA)/share/licenses/cuda $(@D)
endef
LANECHECK_POST_RSYNC_HOOKS += LANECHECK_COPY_CUDA_LICENSE

$(eval $(cmake-package))
