# shellcheck shell=bash
# Debian 13's packages on any apt host, through a private apt state in the cache.
# Nothing is installed, and the host's own sources and package database are not used.

# shellcheck source=ci/setup/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

DEBIAN_SUITE=trixie
DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
DEBIAN_STATE=$CACHE/debian/apt
DEBIAN_ARCHIVES=$CACHE/debian/archives

debian_apt() {
  APT_CONFIG=$DEBIAN_STATE/apt.conf "$@"
}

create_debian_state() {
  local mirror
  mirror=$(debian_mirror)
  step "reading Debian 13's package index"
  mkdir -p "$DEBIAN_STATE"/{empty,lists/partial,cache} "$DEBIAN_ARCHIVES/partial"
  : >"$DEBIAN_STATE/status"
  echo "deb [arch=amd64 signed-by=$DEBIAN_KEYRING] $mirror $DEBIAN_SUITE main" >"$DEBIAN_STATE/sources.list"
  # The host's proxy settings carry over; its hooks, pins and sources do not.
  apt-config dump | grep -i '^Acquire::.*proxy' >"$DEBIAN_STATE/apt.conf" || true
  cat >>"$DEBIAN_STATE/apt.conf" <<END
Dir::Etc::Main "/dev/null";
Dir::Etc::Parts "$DEBIAN_STATE/empty";
Dir::Etc::SourceList "$DEBIAN_STATE/sources.list";
Dir::Etc::SourceParts "$DEBIAN_STATE/empty";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "$DEBIAN_STATE/empty";
Dir::State "$DEBIAN_STATE";
Dir::State::Status "$DEBIAN_STATE/status";
Dir::Cache "$DEBIAN_STATE/cache";
Dir::Cache::Archives "$DEBIAN_ARCHIVES";
APT::Architecture "amd64";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
END
  quietly debian_apt apt-get update --error-on=any
}

# The index is read once, so that every later build sees the same versions.
debian_index() { once "$DEBIAN_STATE" create_debian_state; }

# debian_download PACKAGE...: prints the paths of these packages and all they depend on.
debian_download() {
  local names
  debian_index
  names=$(debian_apt apt-get install --print-uris -qq -o Dir::Cache::Archives="$DEBIAN_STATE/empty" "$@" |
    cut -d' ' -f2)
  quietly debian_apt flock "$DEBIAN_ARCHIVES.lock" apt-get install --download-only --yes "$@" ||
    die "could not download $*; if Debian has published newer versions, remove $DEBIAN_STATE and run again"
  awk -v folder="$DEBIAN_ARCHIVES" '{ print folder "/" $0 }' <<<"$names" | LC_ALL=C sort
}

# debian_download_alone PACKAGE...: the same, without what they depend on.
debian_download_alone() (
  debian_index
  cd "$DEBIAN_ARCHIVES" || exit
  names=$(cd "$DEBIAN_STATE/empty" && debian_apt apt-get download --print-uris -qq "$@" | cut -d' ' -f2)
  quietly debian_apt flock "$DEBIAN_ARCHIVES.lock" apt-get download "$@" || die "could not download $*"
  awk -v folder="$DEBIAN_ARCHIVES" '{ print folder "/" $0 }' <<<"$names"
)

# debian_unpack ROOT DEB...: the packages' files, without running their scripts.
debian_unpack() {
  local root=$1 deb folder
  shift
  for folder in bin sbin lib lib64; do
    mkdir -p "$root/usr/$folder"
    ln -sfn "usr/$folder" "$root/$folder"
  done
  for deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$root" --keep-directory-symlink --no-same-owner \
      --exclude=./usr/share/{man,locale,info}
  done
}

# debian_launcher ROOT PROGRAM LAUNCHER [ARGUMENT...]: writes a script that runs PROGRAM on
# ROOT's own loader and libraries, which are newer than the host's.
debian_launcher() {
  local libraries=$1/usr/lib/x86_64-linux-gnu program=$2 launcher=$3
  shift 3
  mkdir -p "$(dirname "$launcher")"
  cat >"$launcher" <<END
#!/bin/sh
export GCONV_PATH='$libraries/gconv'
exec '$libraries/ld-linux-x86-64.so.2' --library-path '$libraries' --argv0 "\$0" '$program' ${*@Q} "\$@"
END
  chmod +x "$launcher"
}

# debian_manifest DEB...: name, version, no licence (the texts are kept), and package URL.
debian_manifest() {
  local deb
  for deb; do
    # shellcheck disable=SC2016 # dpkg's own placeholders
    dpkg-deb --showformat '${Package}\t${Version}\t\tpkg:deb/debian/${Package}@${Version}\n' --show "$deb"
  done | sed -E ':again; s/(@.*)\+/\1%2B/; t again'
}
