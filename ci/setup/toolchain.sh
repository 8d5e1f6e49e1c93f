#!/usr/bin/env bash
# Prints the folder of the pinned CUDA 12.4 toolchain, installing it on first use.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/common.sh"

pins=$REPO/ci/setup/toolchain.txt
prefix=$CACHE/toolchain-$(digest "$pins")

install_toolchain() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "the CUDA toolchain needs micromamba, mamba or conda on PATH"
  step "installing the CUDA 12.4 toolchain with ${conda##*/}"
  "$conda" create --yes --prefix "$prefix" --override-channels --channel conda-forge --file "$pins" >&2
}

once "$prefix" install_toolchain
echo "$prefix"
