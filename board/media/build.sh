#!/usr/bin/env bash
# build.sh ROOT_DIR VMLINUZ OUT_DIR: makes the ISO and the PXE files from a finished root folder.
#   STICK_MB        size of the stick's LANECHECK partition (default 640)
#   IMAGE_LIMIT_MB  the most that kernel and initrd may take together (default 110; see size_limit_mb)
#   ZSTD_LEVEL      of the initrd, 1 to 19 (default 10)
set -euo pipefail
shopt -s inherit_errexit
here=$(dirname "$(realpath "$0")")
# shellcheck source=ci/setup/common.sh
. "$here/../../ci/setup/common.sh"
# shellcheck source=board/media/checks.sh
. "$here/checks.sh"
# shellcheck source=board/media/menus.sh
. "$here/menus.sh"

[ $# -eq 3 ] || die "usage: $0 ROOT_DIR VMLINUZ OUT_DIR"
root=$(realpath "$1") kernel=$2 out=$3
stick_mb=${STICK_MB:-640}
limit_mb=$(size_limit_mb 110)
[[ $stick_mb =~ ^[1-9][0-9]*$ ]] || die "STICK_MB must be a whole number of megabytes, not '$stick_mb'"
[[ $limit_mb =~ ^[1-9][0-9]*$ ]] || die "IMAGE_LIMIT_MB must be a whole number of megabytes, not '$limit_mb'"
[ -f "$kernel" ] || die "there is no kernel at $kernel"

debian=$("$here/tools.sh")
export PATH=$debian/tools:$PATH MTOOLS_SKIP_CHECK=1
mkdir -p "$out"
work=$(mktemp -d "$out/.building.XXXXXX")
trap 'rm -rf "$work"' EXIT
image=$work/image iso=$work/iso

make_pxe() {
  mkdir -p "$image/pxe"
  install -m 644 "$kernel" "$image/pxe/vmlinuz"
  python3 "$here/initrd.py" --level "${ZSTD_LEVEL:-10}" --cache "$CACHE/initrd-frames/${debian##*/}" \
    "$root" "$image/pxe/initrd"
  ipxe_menu >"$image/pxe/boot.ipxe"
}

# make_fat FILE MEGABYTES LABEL CONTENT...
make_fat() {
  quietly mkfs.fat -C -n "$3" "$1" $(($2 * 1024))
  mcopy -s -i "$1" "${@:4}" ::
}

# shim's fallback loader, fbx64.efi, is left out on purpose: it writes firmware boot entries.
add_uefi_loader() {
  local marker
  marker=/boot/lanecheck-$(digest "$image"/pxe/*)
  touch "$iso$marker"
  install -D -m 644 "$debian/usr/lib/shim/shimx64.efi.signed" "$iso/EFI/BOOT/BOOTX64.EFI"
  install -m 644 "$debian/usr/lib/shim/mmx64.efi.signed" "$iso/EFI/BOOT/mmx64.efi"
  install -m 644 "$debian/usr/lib/grub/x86_64-efi-signed/gcdx64.efi.signed" "$iso/EFI/BOOT/grubx64.efi"

  if [ -f "$root/usr/share/lanecheck/site-key.der" ]; then
    cp "$root/usr/share/lanecheck/site-key.der" "$iso/EFI/"
    grub_enrolment_entry >>"$iso/boot/grub/grub.cfg"
  fi

  # The signed GRUB reads /boot/grub/grub.cfg where it was started; this one leads it to the ISO.
  mkdir -p "$work/esp/boot/grub"
  # shellcheck disable=SC2016 # GRUB's variable
  printf 'search --no-floppy --file --set=root %s\nsource ($root)/boot/grub/grub.cfg\n' "$marker" \
    >"$work/esp/boot/grub/grub.cfg"
  make_fat "$work/esp.img" 6 LC_EFI "$iso/EFI" "$work/esp/boot"
}

add_bios_loader() {
  grub-mkimage --directory "$debian/usr/lib/grub/i386-pc" --format i386-pc-eltorito --prefix /boot/grub \
    --output "$iso/boot/grub/bios.img" biosdisk iso9660 normal linux echo test memrw serial terminal minicmd
}

# The settings file is in the ISO too, for a stick made by copying the ISO's files.
make_iso() {
  mkdir -p "$iso/boot/grub"
  ln "$image"/pxe/{vmlinuz,initrd} "$iso/boot/"
  grub_menu >"$iso/boot/grub/grub.cfg"
  cp "$REPO/configs/lanecheck.toml" "$root/usr/share/lanecheck/manifest.tsv" "$iso/"
  mkdir "$iso/licenses"
  for package in grub-common shim-signed shim-helpers-amd64-signed; do
    cp "$debian/usr/share/doc/$package/copyright" "$iso/licenses/$package.txt"
  done
  add_uefi_loader
  add_bios_loader
  make_fat "$work/stick.img" "$stick_mb" LANECHECK "$iso/lanecheck.toml"

  # Windows and macOS mount a "basic data" partition, and hide an EFI one.
  local basic_data=EBD0A0A2-B9E5-4433-87C0-68B6B72699C7
  quietly xorriso -as mkisofs -output "$image/lanecheck.iso" -volid LANECHECK_BOOT -rational-rock -joliet \
    --grub2-mbr "$debian/usr/lib/grub/i386-pc/boot_hybrid.img" --mbr-force-bootable -partition_offset 16 \
    -append_partition 2 0xef "$work/esp.img" -append_partition 3 "$basic_data" "$work/stick.img" \
    -appended_part_as_gpt -iso_mbr_part_type 0FC63DAF-8483-4772-8E79-3D69D8477DE4 -no-pad \
    -eltorito-catalog boot/boot.cat \
    -eltorito-boot boot/grub/bios.img -no-emul-boot -boot-load-size 4 -boot-info-table --grub2-boot-info \
    -eltorito-alt-boot -e --interval:appended_partition_2:all:: -no-emul-boot "$iso"
}

check_root_is_complete "$root"
check_libraries "$root"
check_no_disk_drivers "$root"
step "packing the initrd"
make_pxe
check_size "$limit_mb" "$image"/pxe/{vmlinuz,initrd}
step "writing the ISO"
make_iso
python3 "$here/sbom.py" "$root" >"$image/lanecheck.cdx.json"
(cd "$image" && sha256sum lanecheck.* pxe/* >SHA256SUMS)

# Only now is an earlier image replaced, so a failed build leaves it whole.
mkdir -p "$out/pxe"
mv "$image"/pxe/* "$out/pxe/"
mv "$image"/{lanecheck.*,SHA256SUMS} "$out/"
step "the image is in $out"
