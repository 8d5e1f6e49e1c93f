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
  for file in init usr/bin/{lanecheck,cxl,daxctl,ndctl,lspci,numactl,curl,ipmitool,nvidia-smi} \
    etc/libibverbs.d/{mlx5,bnxt_re,irdma,rxe}.driver etc/lanecheck/build.json usr/share/lanecheck/manifest.tsv etc/ssl/certs/ca-certificates.crt; do
    [ -e "$root/$file" ] || missing+=("/$file")
  done
  for module in $(listed_modules) $(module_dependencies "$root"); do
    modprobe --dirname "$root" --set-version "$(kernel_release "$root")" --config /dev/null \
      --show-depends "$module" >/dev/null 2>&1 || missing+=("module $module")
  done
  [ "${#missing[@]}" -eq 0 ] || die "$root lacks: ${missing[*]}"
}

# NVIDIA's programs are built elsewhere, and a library that one lacks would show only on a GPU board.
check_libraries() {
  local root=$1 file lacking folders
  folders=$root/usr/lib/x86_64-linux-gnu:$root/usr/lib
  for file in "$root"/usr/{bin/{nvidia-smi,nv-fabricmanager,nvlsm},lib/libgrpc_mgr.so}; do
    [ "$(head -c4 "$file" 2>/dev/null)" = $'\177ELF' ] || continue
    # The loader falls back on the host's own libraries, so those count as missing.
    lacking=$("$root/lib64/ld-linux-x86-64.so.2" --inhibit-cache --library-path "$folders" --list "$file" 2>&1 |
      grep -E '=>|error|not found' | grep -vF "=> $root/") || true
    [ -z "$lacking" ] || die "${file#"$root"} needs a library that the image lacks: $lacking"
  done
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

# size_limit_mb USUAL: what NVIDIA's other drivers and programs add is not ours to keep small.
size_limit_mb() {
  local usual=$1
  [ -z "${NVIDIA:-}${NVIDIA_RUN:-}${NVIDIA_FABRIC_MANAGER:-}" ] || usual=300
  echo "${IMAGE_LIMIT_MB:-$usual}"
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
