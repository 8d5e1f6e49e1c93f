#!/usr/bin/env bash
# in-root.sh ROOT COMMAND...: runs a command inside the image's root file system, on this host's kernel and
# GPU. NVIDIA's libraries must match the running driver, so ROOT's are replaced by the host's. Needs root.
set -euo pipefail

[[ $# -ge 2 && -f $1/etc/lanecheck/build.json ]] || {
  echo "usage: $0 ROOT COMMAND..., where ROOT comes from board/debian/root.sh" >&2
  exit 2
}
root=$1

if [ ! -e "$root/.host-driver" ]; then
  for name in libcuda libnvidia-ml libnvidia-ptxjitcompiler; do
    rm -f "$root/usr/lib/$name".so*
    cp "$(ldconfig -p | awk -v name="$name.so.1" '$1 == name && /x86-64/ && !seen++ { print $NF }')" "$root/usr/lib/"
  done
  mkdir -p "$root"/{dev,proc,sys,tmp}
  touch "$root/.host-driver"
fi

# The mounts are private, and go with the command.
# shellcheck disable=SC2016 # expanded by the inner shell
exec unshare --mount sh -ec 'for folder in dev proc sys; do mount --rbind "/$folder" "$1/$folder"; done
  exec chroot "$@"' - "$@"
