#!/usr/bin/env bash
# host.sh [build|test|all]: installs what the host lacks for building, for `make test`, or for
# `make test-all`. Whatever cannot be installed is named in one message, before any long work.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/common.sh"

level=${1:-build}
[[ $level =~ ^(build|test|all)$ ]] || die "usage: $0 [build|test|all]"
packages=() obstacles=()

has() { command -v "$1" >/dev/null; }

# want PACKAGE CHECK...: notes the package unless the check succeeds.
want() { "${@:2}" >/dev/null 2>&1 || packages+=("$1"); }

find_missing_packages() {
  local program
  for program in curl git gpgv make openssl patch python3; do
    want "$program" has "$program"
  done
  want xz-utils has xz
  want ca-certificates test -s /etc/ssl/certs/ca-certificates.crt
  want debian-archive-keyring test -f /usr/share/keyrings/debian-archive-keyring.gpg
  [ "$level" = build ] || want python3-venv python3 -c 'import ensurepip'
  [ "$level" != all ] || want chromium has chromium
  [ "$level" != all ] || want e2fsprogs test -x /usr/sbin/mkfs.ext4
}

find_obstacles() {
  [ "$(uname -sm)" = 'Linux x86_64' ] || obstacles+=("an x86-64 Linux host (this is $(uname -sm))")
  has apt-get || obstacles+=("apt-get, which fetches Debian's packages (use Debian 12 or later)")
  has micromamba || has mamba || has conda ||
    obstacles+=("micromamba, mamba or conda on PATH, which fetches the CUDA toolchain")
  ! has python3 || python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    obstacles+=("Python 3.11 or later as python3 (this is $(python3 --version))")
  { mkdir -p "$CACHE" && [ -w "$CACHE" ]; } 2>/dev/null ||
    obstacles+=("a cache folder that can be written ($CACHE cannot; set LANECHECK_CACHE)")
}

install_packages() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
  if [ "$(id -u)" -ne 0 ]; then
    has sudo || return
    apt=(sudo "${apt[@]}")
  fi
  step "installing ${packages[*]}"
  # Another source of the host's may be unreachable; only the installation has to succeed.
  quietly "${apt[@]}" update || true
  quietly "${apt[@]}" install --yes --no-install-recommends "${packages[@]}"
}

find_missing_packages
find_obstacles
if [ "${#packages[@]}" -gt 0 ] && ! install_packages; then
  obstacles+=("these packages, which need root: apt-get install ${packages[*]}")
fi
[ "${#obstacles[@]}" -eq 0 ] || die "this host needs$(printf '\n  - %s' "${obstacles[@]}")"

[ "$level" = build ] || "$REPO/ci/setup/emulator.sh" >/dev/null
if [ "$level" = all ]; then
  for script in peers slurm kubernetes; do "$REPO/ci/setup/$script.sh" >/dev/null; done
fi
