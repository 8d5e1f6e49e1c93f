#!/usr/bin/env bash
# install.sh DRIVER_DIR ROOT: installs what files.txt lists, and fails unless all of it, and any
# NVIDIA module already in ROOT, is of one version. Nothing may strip or patch these files afterwards.
#   NVIDIA_FABRIC_MANAGER  a fabricmanager-linux-x86_64-VERSION-archive.tar.xz to install as well
# shellcheck source=board/nvidia/common.sh
. "$(dirname "$0")/common.sh"

[ $# -eq 2 ] || die "usage: $0 DRIVER_DIR ROOT"
driver=$1 root=$2
version=$(driver_version "$driver")

# For the files that NVIDIA is known to compile its version into.
require_version() {
  grep -aqE "(^|[^0-9.])${version//./\\.}([^0-9]|$)" "$1" || die "$1 is not of the driver's version, $version"
}

install_driver_files() {
  local pattern destination soname file
  # Whatever other firmware there is, the open modules cannot start a GPU without this.
  compgen -G "$driver/firmware/gsp_*.bin" >/dev/null || die "NVIDIA's $version installer has no firmware/gsp_*.bin"
  while read -r pattern destination soname; do
    for file in "$driver"/$pattern; do
      [ -f "$file" ] || die "NVIDIA's $version installer has no $pattern"
      case ${file##*/} in libcuda* | libnvidia-ml* | nvidia-smi | gsp_*) require_version "$file" ;; esac
      install -D -m "$([ -x "$file" ] && echo 755 || echo 644)" -t "$root/$destination" "$file"
      [ -z "$soname" ] || ln -sf "${file##*/}" "$root/$destination$soname"
    done
  done < <(sed "/^#/d; s/@/$version/g" "$NVIDIA/files.txt")
}

install_fabric_manager() {
  local archive=$1 file found
  [ -f "$archive" ] || die "NVIDIA_FABRIC_MANAGER names $archive, which is not a file"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  tar -xf "$archive" -C "$work" --strip-components=1 2>/dev/null ||
    die "$archive is truncated, damaged or not a tar archive. Download it again"
  for file in bin/nv-fabricmanager etc/fabricmanager.cfg share/nvidia/nvswitch LICENSE; do
    [ -e "$work/$file" ] ||
      die "$archive has no $file: it is not a fabricmanager-linux-x86_64-VERSION-archive.tar.xz"
  done
  found=$(tar -tf "$archive" | sed -n '1s|^fabricmanager-linux-x86_64-\([0-9.]*\)-archive/.*|\1|p')
  [ "$found" = "$version" ] ||
    die "$archive holds Fabric Manager ${found:-of no x86_64 version}, but the driver is $version: they must be the same"

  install -D -m 755 -t "$root/usr/bin" "$work/bin/nv-fabricmanager"
  install -D -m 644 -t "$root/usr/share/licenses/nvidia-fabric-manager" "$work/LICENSE"
  find "$work/etc/fabricmanager.cfg" "$work/share/nvidia/nvswitch" -type f \
    -exec install -D -m 644 -t "$root/usr/share/nvidia/nvswitch" {} +
  printf 'nvidia-fabric-manager\t%s\n' "$version" >>"$root/usr/share/lanecheck/manifest.tsv"
}

# A root that is built again must not keep an earlier driver or Fabric Manager.
rm -rf "$root"/usr/{lib/{libcuda.so.*,libnvidia-*,firmware/nvidia},bin/nv-fabricmanager,share/{nvidia,licenses/nvidia-fabric-manager}}
install_driver_files
[ -z "${NVIDIA_FABRIC_MANAGER:-}" ] || install_fabric_manager "$NVIDIA_FABRIC_MANAGER"
while read -r module; do
  require_version "$module"
done < <(find "$root" -path '*/lib/modules/*' -name 'nvidia*.ko')
