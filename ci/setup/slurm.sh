#!/usr/bin/env bash
# Prints a cached folder with Debian 13's Slurm and MUNGE: the programs in tools/, and Slurm's plugins in plugins/.
# They are unpacked rather than installed, so no service is started or enabled on the host.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=ci/setup/debian.sh
. "$(dirname "$0")/debian.sh"

root=$CACHE/slurm/$(digest "$0")
libraries=$root/usr/lib/x86_64-linux-gnu

# Slurm's daemons execute their own file again, so a launcher script will not do.
# nss_wrapper lets a test name the host localhost: they listen on that name's address, or else on all.
relink() {
  local tool patchelf=$root/patchelf
  tool=$root/tools/$(basename "$1" -wlm)
  cp "$1" "$tool"
  "$patchelf" --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$tool"
  "$patchelf" --force-rpath --set-rpath "$libraries:$root/plugins" "$tool"
  "$patchelf" --add-needed libnss_wrapper.so --add-needed libmunge.so.2 "$tool"
}

unpack_slurm() {
  local debs program
  step "fetching Slurm"
  debs=$(debian_download slurmctld slurmd slurm-client munge libnss-wrapper patchelf)
  mapfile -t debs <<<"$debs"
  debian_unpack "$root" "${debs[@]}"
  debian_launcher "$root" "$root/usr/bin/patchelf" "$root/patchelf"
  ln -s "$libraries/slurm-wlm" "$root/plugins"
  mkdir "$root/tools"
  for program in sbin/{munged,slurm{ctld,d,stepd}-wlm} bin/{sbatch,scancel,scontrol,sinfo,squeue}; do
    relink "$root/usr/$program"
  done
}

once "$root" unpack_slurm
echo "$root"
