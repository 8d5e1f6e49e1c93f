#!/usr/bin/env bash
# Usage: adapt.sh CONDA_PREFIX OUT_DIR
# Copies conda-forge's compiler into the shape that Buildroot expects of an external toolchain.
set -euo pipefail

prefix=$1
out=$2
triplet=x86_64-conda-linux-gnu
sysroot=$out/$triplet/sysroot

mkdir -p "$out"/{bin,lib,libexec,licenses}
cp -a "$prefix/$triplet" "$out"
cp -a "$prefix/bin/$triplet"-* "$out/bin"
cp -a "$prefix/libexec/gcc" "$out/libexec"
# The shared libraries are those that the linker itself runs on.
cp -a "$prefix"/lib/{gcc,libz.so.*,libzstd.so.*} "$out/lib"
cp -a "$sysroot/usr/share/licenses/glibc" "$prefix/share/licenses/gcc" "$out/licenses"

# One library folder, as a merged /usr has.
rm "$sysroot/lib" "$sysroot/usr/lib"
mv "$sysroot/usr/lib64" "$sysroot/usr/lib"
cp -a --remove-destination "$sysroot/lib64/." "$sysroot/usr/lib"
rm -r "${sysroot:?}/lib64"
ln -s usr/lib "$sysroot/lib"
ln -s usr/lib "$sysroot/lib64"
ln -s lib "$sysroot/usr/lib64"

# GCC's run-time libraries belong in the sysroot; conda reaches them by links into its prefix.
mv "$out/$triplet"/lib/{libgcc_s.so*,libstdc++.so*} "$out"/lib/gcc/*/*/libstdc++.a "$sysroot/usr/lib"
cp -a "$prefix"/lib/libatomic.so* "$sysroot/usr/lib"
find "$out/lib" "$out/$triplet/lib" -xtype l -delete

# The specs file gives every program an rpath into the prefix, and Buildroot refuses an ld.so.conf.
rm "$out"/lib/gcc/*/*/specs "$sysroot/etc/ld.so.conf"
