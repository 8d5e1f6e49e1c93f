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

# model SCENARIO FIRST_SEED COUNT
model() { "$tools/modelled_report" "$1" "$work/originals" "$2" "$3" "${PROFILE:-standard}" >/dev/null; }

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
print(f"{wall:.1f} s, {cpu:.1f} s of CPU ({times:.1f} times the first; {used.ru_stime:.1f} s in the kernel), "
      f"{used.ru_maxrss * 1024 / 1e6:.0f} MB at most")
END
}

# One machine in fifty is faulty. The others of a fleet are copies of these, with serial numbers of their own.
model healthy 1 49
model troubled 50 1
"$program" expect "$work/originals/healthy-1" --into "$work/order.toml" 2>/dev/null
originals=("$work"/originals/*)
mkdir "$work/reports"
printf 'Serial,Rack\nABSENT1,R0\n' >"$work/roster.csv"

made=0
for count in $(printf '%s\n' "$@" | sort -nu); do
  for (( ; made < count; made++)); do
    original=${originals[made % 50]}
    sed -E "s/(\"serial\": ?\")/\1C$made-/g" "$original/report.json" >"$work/reports/$made.json"
    printf 'C%s-MODEL%05d,R1\n' "$made" "${original##*-}" >>"$work/roster.csv"
  done
  printf '%s reports, %s MB: ' "$count" "$(du -s --apparent-size -B MB "$work/reports" | sed 's/MB.*//')"
  measure "$program" fleet "$work/reports" --config "$work/order.toml" --roster "$work/roster.csv" --out "$work/view-$count"
done
