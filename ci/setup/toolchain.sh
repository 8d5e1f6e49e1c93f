#!/usr/bin/env bash
# Prints the folder of the pinned CUDA 12.4 toolchain, installing it on first use.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/common.sh"

pins=$REPO/ci/setup/toolchain.txt
prefix=$CACHE/toolchain-$(digest "$pins")

# keep_licence PACKAGE NAME: conda leaves licences in its own cache, and what we ship must carry them.
keep_licence() {
  local unpacked
  unpacked=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["extracted_package_dir"])' \
    <"$(echo "$prefix/conda-meta/$1"-[0-9]*.json)")
  mkdir -p "$prefix/share/licenses"
  cp -rT "$unpacked/info/licenses" "$prefix/share/licenses/$2"
}

install_toolchain() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "the CUDA toolchain needs micromamba, mamba or conda on PATH"
  step "installing the CUDA 12.4 toolchain with ${conda##*/}"
  "$conda" create --yes --prefix "$prefix" --override-channels --channel conda-forge --file "$pins" >&2
  keep_licence cuda-cudart-static_linux-64 cuda
  keep_licence tomlplusplus tomlplusplus
}

once "$prefix" install_toolchain
echo "$prefix"
