#!/usr/bin/env bash
# select-modules.sh FROM_ROOT TO_ROOT [MODULE...]: copies the kernel's modules that overlay/ lists,
# any others named, and all they depend on. They are unpacked, so that they load faster.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/../../ci/setup/common.sh"
# shellcheck source=board/media/checks.sh
. "$REPO/board/media/checks.sh"

[ $# -ge 2 ] || die "usage: $0 FROM_ROOT TO_ROOT [MODULE...]"
PATH=$("$REPO/board/media/tools.sh")/tools:$PATH
release=$(kernel_release "$1")
source=$1/usr/lib/modules/$release target=$2/usr/lib/modules/$release

[ -f "$source/modules.dep.bin" ] || depmod --basedir "$1" "$release"
needed=$({ listed_modules && echo "${@:3}" | xargs -n1; } | grep -v '^nvidia' |
  xargs modprobe --dirname "$1" --set-version "$release" --config /dev/null --show-depends --all)
awk '$1 == "insmod" { sub(".*/modules/[^/]*/kernel/", "kernel/", $2); print $2 }' <<<"$needed" | sort -u |
  while read -r file; do
    mkdir -p "$target/${file%/*}"
    xz --decompress --force --stdout "$source/$file" >"$target/${file%.xz}"
  done
cp "$source"/modules.{builtin,builtin.modinfo,order} "$target/"
