# shellcheck shell=bash
# What must hold for an image, whichever root it has.

listed_modules() { sed 's/#.*//' "$REPO"/overlay/etc/lanecheck/modules/*.list | xargs -n1; }

kernel_release() { basename "$1"/usr/lib/modules/*; }

# module_dependencies ROOT: the modules that those in ROOT were linked against.
module_dependencies() {
  find "$1/usr/lib/modules" -name '*.ko*' -exec modinfo --field depends {} + | tr ',' '\n' | sed '/^$/d' | sort -u
}

check_root_is_complete() {
  local root=$1 file module missing=()
  for file in init usr/bin/{lanecheck,cxl,daxctl,ndctl,lspci,numactl,curl,nvidia-smi} \
    etc/lanecheck/build.json usr/share/lanecheck/manifest.tsv etc/ssl/certs/ca-certificates.crt; do
    [ -e "$root/$file" ] || missing+=("/$file")
  done
  for module in $(listed_modules) $(module_dependencies "$root"); do
    modprobe --dirname "$root" --set-version "$(kernel_release "$root")" --config /dev/null \
      --show-depends "$module" >/dev/null 2>&1 || missing+=("module $module")
  done
  [ "${#missing[@]}" -eq 0 ] || die "$root lacks: ${missing[*]}"
}

# USB storage needs the SCSI core and its disk driver, which reach nothing without a host adapter.
check_no_disk_drivers() {
  local modules found
  modules=$1/usr/lib/modules/$(kernel_release "$1")
  found=$(find "$modules" -name '*.ko*' | cat - "$modules/modules.builtin" |
    grep -E '/drivers/(ata|block|md|message|mmc|mtd|nvme|scsi|ufs)/|/(nd_pmem|nd_btt|virtio_pmem)\.ko' |
    grep -vE '/(scsi_mod|scsi_common|sd_mod)\.ko') || true
  [ -z "$found" ] || die "the image must not reach internal disks, but it has these drivers:"$'\n'"$found"
}

# check_size LIMIT_MB FILE...
check_size() {
  local limit=$1 bytes
  shift
  bytes=$(cat "$@" | wc -c)
  [ "$bytes" -le $((limit * 1000000)) ] ||
    die "kernel and initrd take $((bytes / 1000000)) MB; IMAGE_LIMIT_MB allows $limit"
  step "kernel and initrd take $((bytes / 1000000)) MB of at most $limit"
}
