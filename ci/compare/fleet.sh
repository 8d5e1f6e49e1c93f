#!/usr/bin/env bash
# fleet.sh [COUNT]...: the time and memory of `lanecheck fleet` on so many modelled standard 8-GPU reports.
# Needs `make unit` first, for the program and the model, and 2 MB of temporary space for each report.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/../setup/common.sh"

program=${LANECHECK_BIN:-$REPO/out/bin/lanecheck}
tools=${LANECHECK_TOOLS:-$REPO/out/build/release}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || set -- 250 500 1000

measure() {
  python3 - "$@" <<'END'
import resource, subprocess, sys, time

start = time.monotonic()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
wall, used = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{wall:.1f} s, {used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss * 1024 / 1e6:.0f} MB at most")
END
}

made=0
for count in $(printf '%s\n' "$@" | sort -nu); do
  # One new machine in fifty is faulty.
  faulty=$(((count - made + 49) / 50))
  "$tools/modelled_report" troubled "$work/reports" $((made + 1)) "$faulty" >/dev/null
  "$tools/modelled_report" healthy "$work/reports" $((made + faulty + 1)) $((count - made - faulty)) >/dev/null
  made=$count
  printf '%s reports, %s MB: ' "$count" "$(du -s --apparent-size -B MB "$work/reports" | sed 's/MB.*//')"
  measure "$program" fleet "$work/reports" --out "$work/view"
done
