#!/usr/bin/env bash
# build.sh OUT_DIR: packs the built program as a relocatable .tar.gz and as a .deb.
# The same program and commit give the same bytes. DEB_MAINTAINER names whoever hands the package out.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/../setup/common.sh"

[ $# -eq 1 ] || die "usage: $0 OUT_DIR"
out=$1
here=$REPO/ci/dist
program=${LANECHECK_BIN:-$REPO/out/bin/lanecheck}
[ -x "$program" ] || die "there is no $program; run make tool first"
version=$("$program" --version | awk 'NR == 1 { print $NF }')
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -C "$REPO" log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH
toolchain=$("$REPO/ci/setup/toolchain.sh")
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

install_licences() {
  local folder=$1
  cp -r "$("$REPO/ci/setup/libraries.sh")/licenses" "$folder"
  rm -r "$folder/catch2" # only the tests link it
  cp -r "$toolchain"/share/licenses/{cuda,tomlplusplus,libstdc++} "$folder"
  install -Dm644 "$REPO/LICENSE" "$folder/lanecheck/LICENSE"
}

# Everything, laid out as under /usr.
install_tree() {
  local share=$1/share
  local doc=$share/doc/lanecheck
  install -Dm755 -s --strip-program="$toolchain/bin/x86_64-conda-linux-gnu-strip" "$program" "$1/bin/lanecheck"
  install -Dm644 "$here/lanecheck.bash" "$share/bash-completion/completions/lanecheck"
  install -Dm644 "$here/lanecheck.zsh" "$share/zsh/vendor-completions/_lanecheck"
  mkdir -p "$share/man/man1" "$doc/configs"
  sed "s/@VERSION@/$version/" "$here/lanecheck.1" | gzip -9n >"$share/man/man1/lanecheck.1.gz"
  cp -r "$REPO/docs" "$doc"
  cp -r "$REPO"/configs/{lanecheck.toml,expect,profiles,cluster} "$doc/configs"
  cp "$here/copyright" "$doc"
  install_licences "$doc/licenses"
  chmod -R u=rwX,go=rX "$1"
}

pack_tarball() {
  local name=lanecheck-$version-linux-x86_64
  tar -C "$work/root" --transform "s,^usr,$name," --sort=name --owner=0 --group=0 --numeric-owner \
    --mtime="@$SOURCE_DATE_EPOCH" -cf - usr | gzip -9n >"$out/$name.tar.gz"
}

pack_deb() {
  mkdir "$work/root/DEBIAN"
  cat >"$work/root/DEBIAN/control" <<END
Package: lanecheck
Version: $version
Architecture: amd64
Maintainer: ${DEB_MAINTAINER:-The lanecheck project}
Installed-Size: $(du -sk --apparent-size "$work/root/usr" | cut -f1)
Depends: libc6 (>= 2.28)
Suggests: curl, cxl, daxctl
Section: admin
Priority: optional
Description: bandwidth acceptance test for GPU and CXL servers
 Measures every path between the CPUs, memory, CXL devices and NVIDIA GPUs of
 a server, and gives a verdict that names the faulty part.
END
  (cd "$work/root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
  dpkg-deb --root-owner-group -Zxz --build "$work/root" "$out/lanecheck_${version}_amd64.deb" >/dev/null
}

mkdir -p "$out"
rm -f "$out"/lanecheck-*-linux-x86_64.tar.gz "$out"/lanecheck_*_amd64.deb
install_tree "$work/root/usr"
pack_tarball
pack_deb
(cd "$out" && sha256sum lanecheck-*.tar.gz lanecheck_*.deb | tee SHA256SUMS)
