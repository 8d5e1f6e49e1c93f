#!/usr/bin/env bash
# Prints a cached bin folder with the real programs that tests talk to: nginx, dnsmasq and promtool.
# They are unpacked rather than installed, so no service is started or enabled on the host.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/debian.sh
. "$(dirname "$0")/debian.sh"

root=$CACHE/peers/$(digest "$0")

unpack_peers() {
  local debs program
  step "fetching nginx, dnsmasq and promtool"
  debs=$(debian_download nginx dnsmasq-base promtool)
  mapfile -t debs <<<"$debs"
  debian_unpack "$root" "${debs[@]}"
  for program in sbin/nginx sbin/dnsmasq bin/promtool; do
    debian_launcher "$root" "$root/usr/$program" "$root/tools/${program#*/}"
  done
}

once "$root" unpack_peers
echo "$root/tools"
