#!/usr/bin/env bash
# configure.sh BUILD_DIR [CMAKE_OPTION]...: sets up a build of bench/ with the pinned toolchain.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/setup/common.sh"

build=$1
shift
toolchain=$("$REPO/ci/setup/toolchain.sh")
libraries=$("$REPO/ci/setup/libraries.sh")
compiler=$toolchain/bin/x86_64-conda-linux-gnu-g++
launcher="$toolchain/bin/ccache;cache_dir=$CACHE/ccache;base_dir=$REPO;hash_dir=false"

quietly "$toolchain/bin/cmake" -G Ninja -S "$REPO/bench" -B "$build" \
  -DCMAKE_MAKE_PROGRAM="$toolchain/bin/ninja" -DCMAKE_PREFIX_PATH="$libraries" \
  -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_CUDA_HOST_COMPILER="$compiler" \
  -DCMAKE_CUDA_COMPILER="$toolchain/bin/nvcc" \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" -DCMAKE_CUDA_COMPILER_LAUNCHER="$launcher" \
  -DLANECHECK_WERROR=ON "$@"
