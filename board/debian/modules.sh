#!/usr/bin/env bash
# Prints a cached /usr with the kernel modules that overlay/ lists, and all they depend on.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/../../ci/setup/common.sh"
# shellcheck source=board/media/checks.sh
. "$REPO/board/media/checks.sh"

kernel=$("$REPO/board/debian/kernel.sh")
PATH=$("$REPO/board/media/tools.sh")/tools:$PATH
release=$(kernel_release "$kernel")
root=$kernel-modules-$(digest "$0" <(listed_modules))

# Unpacked, they load faster and the initrd compresses better. The signature is inside the file.
select_modules() {
  local source=$kernel/usr/lib/modules/$release target=$root/usr/lib/modules/$release names needed file
  step "selecting kernel modules"
  [ -f "$source/modules.dep.bin" ] || depmod --basedir "$kernel" "$release"
  mapfile -t names < <(listed_modules | grep -v '^nvidia')
  needed=$(modprobe --dirname "$kernel" --set-version "$release" --config /dev/null --show-depends --all "${names[@]}")
  awk '$1 == "insmod" { sub(".*/modules/[^/]*/kernel/", "kernel/", $2); print $2 }' <<<"$needed" | sort -u |
    while read -r file; do
      mkdir -p "$target/${file%/*}"
      xz --decompress --stdout "$source/$file" >"$target/${file%.xz}"
    done
  cp "$source"/modules.{builtin,builtin.modinfo,order} "$target/"
}

once "$root" select_modules
echo "$root/usr"
