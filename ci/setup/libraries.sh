#!/usr/bin/env bash
# Prints the folder of the program's libraries, building them on first use. They are static and built
# against glibc 2.28, so that the program is one file that runs anywhere.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/common.sh"

list=$REPO/ci/setup/libraries.txt
toolchain=$("$REPO/ci/setup/toolchain.sh")
prefix=$CACHE/libraries-$(digest "$list" "$0" "$REPO/ci/setup/toolchain.txt")
export PATH=$toolchain/bin:$PATH CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++
export AR=x86_64-conda-linux-gnu-ar RANLIB=x86_64-conda-linux-gnu-ranlib
export CFLAGS="-O2 -fPIC" CXXFLAGS="-O2 -fPIC"

with_cmake() {
  cmake -G Ninja -B build -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_TESTING=OFF "$@" &&
    cmake --build build --target install
}

build_fmt() { with_cmake -DFMT_DOC=OFF -DFMT_TEST=OFF; }
build_cli11() { with_cmake -DCLI11_BUILD_{TESTS,EXAMPLES,DOCS}=OFF; }
build_json() { with_cmake -DJSON_BuildTests=OFF; }
build_pugixml() { with_cmake; }
archive() { "$AR" rcsD "$prefix/lib/lib$1.a" ./*.o; }
build_simdutf() { "$CXX" -O2 -fPIC -c simdutf.cpp && archive simdutf && cp simdutf.h "$prefix/include/"; }
build_libcsv() { "$CC" -O2 -fPIC -c libcsv.c && archive csv && cp csv.h "$prefix/include/"; }
# Debian's tarball has no configure script. Without one, the portable code is built.
build_libsodium() {
  local headers=src/libsodium/include
  cp builds/msvc/version.h $headers/sodium/ && cp -r $headers/sodium{,.h} "$prefix/include/" &&
    find src -name '*.c' -print0 | xargs -0 -n 16 -P "$(nproc)" \
      "$CC" -O1 -fPIC -w -DCONFIGURED=1 -DHAVE_WEAK_SYMBOLS -I $headers/sodium -c && archive sodium
}
# Headers only: the library is loaded at run time, where there is one.
build_verbs() {
  install -Dm644 -t "$prefix/include/infiniband" libibverbs/verbs{,_api}.h kernel-headers/rdma/ib_user_ioctl_verbs.h &&
    install -Dm644 -t "$prefix/include/rdma" kernel-headers/rdma/ib_user_verbs.h
}
build_zlib() { ./configure --static --prefix="$prefix" && make -j"$(nproc)" install; }
# Unoptimised and as one unit, which builds several times faster; only tests link it.
build_catch2() { CXXFLAGS="-fPIC -std=c++20" with_cmake -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=60; }

build_all() {
  local name path sha256 folder tarball
  while read -r name path sha256 _ folder; do
    tarball=$(fetch_from_debian "$path" "$sha256")
    step "building $name"
    mkdir -p "$prefix/source/$name" "$prefix/licenses/$name"
    tar -xf "$tarball" -C "$prefix/source/$name" --strip-components=1 --wildcards "*/$folder*"
    (cd "$prefix/source/$name/$folder" && quietly "build_$name") || die "could not build $name"
    find "$prefix/source/$name/$folder" -maxdepth 1 -type f \( -name 'LICENSE*' -o -name 'COPYING*' \) \
      -exec cp -t "$prefix/licenses/$name" {} +
  done < <(grep -v '^#' "$list")
  rm -r "$prefix/source"
  # toml++ is headers only and comes with the toolchain, whose other headers must stay out of the build.
  cp -r "$toolchain/include/toml++" "$prefix/include/"
}

once "$prefix" build_all
echo "$prefix"
