#!/usr/bin/env bash
# Prints a cached root folder made of packages.txt, with licence texts and a manifest.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/debian.sh
. "$(dirname "$0")/../../ci/setup/debian.sh"

debian_index
packages=$REPO/board/debian/packages.txt
folder=$CACHE/debian/userland-$(digest "$0" "$packages" "$DEBIAN_STATE"/lists/*InRelease)
root=$folder/root

link_busybox() {
  local applet
  debian_launcher "$root" "$root/usr/bin/busybox" "$folder/busybox"
  for applet in $("$folder/busybox" --list); do
    [ -e "$root/usr/bin/$applet" ] || [ -L "$root/usr/sbin/$applet" ] || [ -e "$root/usr/sbin/$applet" ] ||
      ln -s busybox "$root/usr/bin/$applet"
  done
}

keep_licences() {
  local doc
  for doc in "$root"/usr/share/doc/*/copyright; do
    install -D -m 644 "$doc" "$root/usr/share/licenses/$(basename "${doc%/*}")/copyright"
  done
  # Debian's copyright files refer to these for the full texts.
  dpkg-deb --fsys-tarfile "$(debian_download base-files | grep /base-files_)" |
    tar -x -C "$root" --no-same-owner ./usr/share/common-licenses
}

make_userland() {
  local debs names
  step "fetching Debian's packages for the image"
  mapfile -t names <"$packages"
  debs=$(debian_download "${names[@]}")
  # These serve only the installation scripts, which never run.
  debs=$(grep -vE '/(debconf|init-system-helpers|openssl)_' <<<"$debs")
  # libibverbs asks for adduser, for its scripts too, and that would bring twenty packages more.
  mapfile -t debs < <(printf '%s\n' "$debs" && debian_download_alone ibverbs-providers libibverbs1 libnl-{,route-}3-200)
  debian_unpack "$root" "${debs[@]}"
  link_busybox
  keep_licences
  mkdir -p "$root"/{etc/ssl/certs,usr/share/lanecheck}
  (LC_ALL=C && cat "$root"/usr/share/ca-certificates/mozilla/*.crt) >"$root/etc/ssl/certs/ca-certificates.crt"
  echo 'root:x:0:0:root:/root:/bin/sh' >"$root/etc/passwd"
  echo 'root:x:0:' >"$root/etc/group"
  debian_manifest "${debs[@]}" >"$root/usr/share/lanecheck/manifest.tsv"
  rm -rf "$root"/usr/share/{bash-completion,ca-certificates,doc,fish,gdb,initramfs-tools,lintian,zsh} \
    "$root"/usr/lib/{systemd,udev,x86_64-linux-gnu/gconv} "$root"/etc/{init.d,modprobe.d} "$root/usr/lib/modprobe.d"
}

once "$folder" make_userland
echo "$root"
