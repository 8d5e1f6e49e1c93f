#!/usr/bin/env bash
# modules.sh DRIVER_DIR KERNEL_BUILD_DIR OUT_DIR: puts nvidia.ko and nvidia-uvm.ko, built for that
# kernel, in OUT_DIR. They take minutes to build, so they are cached by what they are made from.
#   CC, LD, OBJDUMP, STRIP, CROSS_COMPILE  the tools; by default the compiler that built the kernel
# shellcheck source=board/nvidia/common.sh
. "$(dirname "$0")/common.sh"

[ $# -eq 3 ] || die "usage: $0 DRIVER_DIR KERNEL_BUILD_DIR OUT_DIR"
driver=$(realpath "$1") kernel=$(realpath "$2") out=$3
version=$(driver_version "$driver")
[ -f "$kernel/Module.symvers" ] || die "$kernel is not a built kernel or its headers: it has no Module.symvers"

# Where sources and build are apart, as in Debian's headers, the build's Makefile only includes the real one.
kernel_source=$(sed -n 's|^include \(/.*\)/Makefile$|\1|p' "$kernel/Makefile")

build_modules() {
  step "building NVIDIA's $version modules"
  mkdir "$built"
  cp -a "$driver/kernel-open" "$built/source"
  KCFLAGS="-g0 -ffile-prefix-map=$built/source/=" quietly make -C "$built/source" -j"$(nproc)" modules \
    SYSSRC="${kernel_source:-$kernel}" SYSOUT="$kernel" ARCH=x86_64 NV_KERNEL_MODULES='nvidia nvidia-uvm' \
    CONFIG_DEBUG_INFO_BTF_MODULES= || die "NVIDIA's $version modules do not build for the kernel in $kernel"
  mv "$built"/source/nvidia{,-uvm}.ko "$built"
  rm -r "$built/source"
  "${STRIP:-${CROSS_COMPILE:-}strip}" --strip-debug "$built"/*.ko
}

# unpack.sh names the driver's folder for its contents, and .config names the compiler.
built=$CACHE/nvidia/modules-$(digest <(basename "$driver") "$kernel"/{.config,Module.symvers,include/generated/utsrelease.h})
once "$built" build_modules
install -D -m 644 -t "$out" "$built"/*.ko
