#!/usr/bin/env bash
# Prints a cached folder with Debian 13's boot loaders under usr/ and its media tools in tools/.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/debian.sh
. "$(dirname "$0")/../../ci/setup/debian.sh"

root=$CACHE/media-tools/$(digest "$0")

unpack_tools() {
  local debs tool
  step "fetching GRUB, the signed shim and the media tools"
  debs=$(debian_download cpio dosfstools kmod mtools xorriso zstd \
    grub-common grub-pc-bin grub-efi-amd64-signed shim-signed shim-helpers-amd64-signed)
  mapfile -t debs <<<"$debs"
  debian_unpack "$root" "${debs[@]}"
  for tool in cpio grub-mkimage mcopy mmd xorriso zstd; do
    debian_launcher "$root" "$root/usr/bin/$tool" "$root/tools/$tool"
  done
  for tool in depmod modinfo modprobe; do
    debian_launcher "$root" "$root/usr/bin/kmod" "$root/tools/$tool"
  done
  debian_launcher "$root" "$root/usr/sbin/mkfs.fat" "$root/tools/mkfs.fat"
}

once "$root" unpack_tools
echo "$root"
