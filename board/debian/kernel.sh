#!/usr/bin/env bash
# Prints a cached folder with Debian 13's signed kernel, its modules and headers, and the compiler
# that built it (in tools/), so that modules can be built for it on an older host.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/debian.sh
. "$(dirname "$0")/../../ci/setup/debian.sh"

debian_index
root=$CACHE/debian/kernel-$(digest "$0" "$DEBIAN_STATE"/lists/*InRelease)

# kbuild and gcc call their helpers by path, so each one is replaced by a launcher where it lies.
launch_in_place() {
  local program
  find "$@" -type f -executable ! -name '*.so*' | while read -r program; do
    [ "$(head -c4 "$program")" = $'\177ELF' ] || continue
    mv "$program" "$program.elf"
    debian_launcher "$root" "$program.elf" "$program"
  done
}

unpack_kernel() {
  local debs tool
  step "fetching Debian's kernel, its headers and its compiler"
  debs=$(debian_download linux-headers-amd64)
  mapfile -t debs < <(grep -E '/(linux-|lib|gcc-|cpp-|binutils|zlib)' <<<"$debs")
  debian_unpack "$root" "${debs[@]}"
  launch_in_place "$root"/usr/lib/linux-kbuild-* "$root/usr/libexec/gcc" "$root"/usr/bin/x86_64-linux-gnu-*
  mkdir "$root/tools"
  for tool in "$root"/usr/bin/{x86_64-linux-gnu-*,as,ld,ar,nm,objcopy,objdump,readelf,strip}; do
    [[ $tool == *.elf ]] || ln -s "$tool" "$root/tools/"
  done
  sed -i "s| /usr/src/| $root/usr/src/|" "$root"/usr/src/linux-headers-*-amd64/Makefile
}

once "$root" unpack_kernel
echo "$root"
