#!/usr/bin/env bash
# image.sh OUT_DIR: builds the ISO and the PXE files on the Debian root. Settings: docs/building.md.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/../../ci/setup/common.sh"

[ $# -eq 1 ] || die "usage: $0 OUT_DIR"
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

"$REPO/board/debian/root.sh" "$root"
kernel=$("$REPO/board/debian/kernel.sh")
"$REPO/board/media/build.sh" "$root" "$kernel"/boot/vmlinuz-* "$1"
