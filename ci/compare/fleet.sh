#!/usr/bin/env bash
# fleet.sh [COUNT]...: the time and memory of `lanecheck fleet --config --roster` on so many modelled 8-GPU
# reports, of the profile in $PROFILE or else the standard one. By default 200 and 2,000.
# Needs `make unit` first, for the program and the model, and 2 MB of temporary space for each report.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/../setup/common.sh"

program=${LANECHECK_BIN:-$REPO/out/bin/lanecheck}
tools=${LANECHECK_TOOLS:-$REPO/out/build/release}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || set -- 200 2000

# model SCENARIO FOLDER FIRST_SEED COUNT
model() { "$tools/modelled_report" "$1" "$work/$2" "$3" "$4" "${PROFILE:-standard}" >/dev/null; }

# The first call leaves its CPU time in a file, and the later ones are held against that.
measure() {
  python3 - "$work/first" "$@" <<'END'
import pathlib, resource, subprocess, sys, time

start = time.monotonic()
done = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL)
wall, used = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
if done.returncode != 1:
    sys.exit(f"the faulty machines should give exit code 1, and it was {done.returncode}")
cpu, first = used.ru_utime + used.ru_stime, pathlib.Path(sys.argv[1])
if not first.exists():
    first.write_text(str(cpu))
times = cpu / float(first.read_text())
print(f"{wall:.1f} s, {cpu:.1f} s of CPU ({times:.1f} times the first), {used.ru_maxrss * 1024 / 1e6:.0f} MB at most")
END
}

model healthy golden 1 1
"$program" expect "$work/golden/healthy-1" --into "$work/order.toml" 2>/dev/null

made=0
for count in $(printf '%s\n' "$@" | sort -nu); do
  # One new machine in fifty is faulty, and one in a hundred more is ordered and never reports.
  faulty=$(((count - made + 49) / 50))
  model troubled reports $((made + 1)) "$faulty"
  model healthy reports $((made + faulty + 1)) $((count - made - faulty))
  made=$count
  { echo Serial,Rack && seq -f 'MODEL%05g,R1' $((count + count / 100)); } >"$work/roster.csv"
  printf '%s reports, %s MB: ' "$count" "$(du -s --apparent-size -B MB "$work/reports" | sed 's/MB.*//')"
  measure "$program" fleet "$work/reports" --config "$work/order.toml" --roster "$work/roster.csv" --out "$work/view-$count"
done
