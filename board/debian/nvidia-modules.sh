#!/usr/bin/env bash
# nvidia-modules.sh OUT_DIR: NVIDIA's modules for Debian's kernel, signed if a site key is given.
#   MODULE_SIGNING_KEY, MODULE_SIGNING_CERT  PEM files; see docs/secure-boot.md
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/../../ci/setup/common.sh"

[ $# -eq 1 ] || die "usage: $0 OUT_DIR"
out=$1 key=${MODULE_SIGNING_KEY:-} certificate=${MODULE_SIGNING_CERT:-}

if [ -n "$key$certificate" ]; then
  [ -f "$key" ] || die "MODULE_SIGNING_KEY must name a PEM private key, not '$key'"
  openssl x509 -noout -in "$certificate" 2>/dev/null ||
    die "MODULE_SIGNING_CERT must name a certificate, not '$certificate'"
  [ "$(openssl pkey -pubout -in "$key" -passin "pass:${KBUILD_SIGN_PIN:-}")" = \
    "$(openssl x509 -noout -pubkey -in "$certificate")" ] || die "$key is not the key of $certificate"
fi

kernel=$("$REPO/board/debian/kernel.sh")
driver=$("$REPO/board/nvidia/unpack.sh")
headers=$(echo "$kernel"/usr/src/linux-headers-*-amd64)
PATH=$kernel/tools:$PATH CC=x86_64-linux-gnu-gcc-14 "$REPO/board/nvidia/modules.sh" "$driver" "$headers" "$out"

if [ -n "$key" ]; then
  step "signing NVIDIA's modules"
  for module in "$out"/nvidia*.ko; do
    "$headers/scripts/sign-file" sha256 "$key" "$certificate" "$module"
  done
fi
