#!/usr/bin/env bash
# Usage: check-config.sh DOT_CONFIG FRAGMENT...
# Kconfig silently drops an option that is misspelt or whose dependencies are unmet. This fails,
# naming each one, unless every line of the fragments holds in the kernel's final configuration.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/../../ci/setup/common.sh"

[ $# -ge 2 ] || die "usage: check-config.sh DOT_CONFIG FRAGMENT..."

awk '
  /^# CONFIG_[A-Za-z0-9_]+ is not set$/ { $0 = $2 "=n" }
  /^(#|$)/ { next }
  !/^CONFIG_[A-Za-z0-9_]+=/ { printf "%s:%d: not an option: %s\n", FILENAME, FNR, $0; bad = 1; next }
  { name = substr($0, 1, index($0, "=") - 1); value = substr($0, length(name) + 2) }
  FILENAME == ARGV[1] { final[name] = value; next }
  { got = name in final ? final[name] : "n" }
  got != value { printf "%s:%d: %s is %s, not %s\n", FILENAME, FNR, name, got, value; bad = 1 }
  END { exit bad }
' "$@" >&2 || die "the kernel's configuration is not what the fragments ask for"
