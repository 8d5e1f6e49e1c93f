#!/usr/bin/env bash
# Prints a cached bin folder with Kubernetes' API server and kubectl from conda-forge, and Debian 13's etcd.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/debian.sh
. "$(dirname "$0")/debian.sh"

root=$CACHE/kubernetes/$(digest "$0")

install_kubernetes() {
  local conda debs
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "Kubernetes' API server needs micromamba, mamba or conda on PATH"
  step "fetching Kubernetes' API server and etcd"
  quietly "$conda" create --yes --prefix "$root" --override-channels --channel conda-forge --no-deps \
    kubernetes-{server,client}=1.34.3=h6950dcc_0
  debs=$(debian_download etcd-server)
  mapfile -t debs <<<"$debs"
  debian_unpack "$root/debian" "${debs[@]}"
  debian_launcher "$root/debian" "$root/debian/usr/bin/etcd" "$root/bin/etcd"
}

once "$root" install_kubernetes
echo "$root/bin"
