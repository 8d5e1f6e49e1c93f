#!/usr/bin/env bash
# lanecheck as Slurm's health check. In slurm.conf:
#
#   HealthCheckProgram=/usr/local/sbin/slurm-health-check.sh
#   HealthCheckInterval=3600
#   HealthCheckNodeState=IDLE,CYCLE
#
# Slurm ends a health check after 60 s, and may start a job on the node meanwhile, which would spoil the
# figures. So the check only submits this script as a job that has the whole node.
set -euo pipefail
export PATH=$PATH:/usr/local/bin:/usr/bin:/opt/lanecheck/bin

node=${SLURMD_NODENAME:-$(hostname -s)}
config=${LANECHECK_CONFIG:-/etc/lanecheck.toml}
reports=${LANECHECK_REPORTS:-/var/log/lanecheck}
rest_minutes=1440

submit() {
  local partitions
  # Checks that overlap must submit one job. The queue is read first, as a job that leaves it has a log.
  exec 9>"$reports/.$node.lock"
  flock 9
  [ -z "$(squeue --noheader --name="lanecheck-$node")" ] || return 0
  [ -z "$(find "$reports" -name "$node-*.log" -mmin "-$rest_minutes")" ] || return 0
  # The default partition need not hold this node.
  partitions=$(sinfo --all --noheader --Node --nodes="$node" --format=%R | paste -sd,)
  # --exclusive gives the job every CPU and GPU, and --mem=0 all the memory.
  sbatch --job-name="lanecheck-$node" --partition="$partitions" --nodelist="$node" --exclusive --mem=0 \
    --time=30 --output="$reports/$node-%j.log" "$0" check
}

check() {
  local out=$reports/$node-$SLURM_JOB_ID status=0 options=(--profile quick) text
  [ ! -f "$config" ] || options+=(--config "$config")
  text=$(lanecheck run "${options[@]}" --out "$out") || status=$?
  printf '%s\n' "$text"
  # Only FAIL blames the hardware. INCOMPLETE, a bad setting or a strict WARN shows as a failed job.
  if grep -qx 'LANECHECK VERDICT: FAIL' <<<"$text"; then
    scontrol update NodeName="$node" State=DRAIN Reason="lanecheck FAIL: $out"
  fi
  return "$status"
}

mkdir -p "$reports"
if [ "${1:-}" = check ]; then check; else submit; fi
