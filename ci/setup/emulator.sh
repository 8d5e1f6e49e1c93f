#!/usr/bin/env bash
# Prints a cached folder with Debian 13's QEMU 10 in tools/ and its firmware under usr/.
# Debian 12's own QEMU 7.2 cannot emulate volatile CXL memory.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/debian.sh
. "$(dirname "$0")/debian.sh"

root=$CACHE/emulator/$(digest "$0")

unpack_emulator() {
  local debs
  step "fetching QEMU 10 and its firmware"
  debs=$(debian_download qemu-system-x86 ovmf ipxe ipxe-qemu seabios)
  mapfile -t debs <<<"$debs"
  debian_unpack "$root" "${debs[@]}"
  debian_launcher "$root" "$root/usr/bin/qemu-system-x86_64" "$root/tools/qemu-system-x86_64" \
    -L "$root/usr/share/qemu" -L "$root/usr/share/seabios"
}

once "$root" unpack_emulator
echo "$root"
