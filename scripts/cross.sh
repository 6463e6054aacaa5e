# shellcheck shell=bash disable=SC2154
# Builds for the platforms that this machine is not, with Zig's Clang. Source it after lib.sh.

declare -A zig_targets=([linux-arm64]=aarch64-linux-gnu.2.34 [darwin-arm64]=aarch64-macos.13.0)

# fetch_crypto_linux ROOT: Debian's static libcrypto, unpacked without telling the system of arm64.
fetch_crypto_linux() {
  local work=$1/debian
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State::Lists="$work/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$work")
  mkdir -p "$work/lists/partial"
  "${apt[@]}" update >&2
  (cd "$work" && "${apt[@]}" download libssl-dev >&2 && dpkg-deb --extract libssl-dev_*.deb .)
  cp -r "$work"/usr/include/{,aarch64-linux-gnu/}openssl "$1/include/"
  cp "$work/usr/lib/aarch64-linux-gnu/libcrypto.a" "$1/lib/"
  rm -rf "$work"
}

fetch_crypto_darwin() {
  CONDA_OVERRIDE_OSX=13.0 install_from_conda openssl-osx-arm64 --platform osx-arm64 'openssl=3'
  cp -r "$tools/openssl-osx-arm64/include/openssl" "$1/include/"
  cp -P "$tools"/openssl-osx-arm64/lib/libcrypto.*dylib "$1/lib/"
}

# prepare_target PLATFORM ROOT
prepare_target() {
  [[ -e $2/bin/ranlib ]] && return
  rm -rf "$2"
  mkdir -p "$2"/{bin,include,lib}
  "fetch_crypto_${1%-*}" "$2"
  # These headers are the same for every 64-bit platform.
  ln -s /usr/include/{fmt,mariadb,postgresql,toml++} "$2/include/"
  local tool
  for tool in "cc -target ${zig_targets[$1]}" "c++ -target ${zig_targets[$1]}" ar ranlib; do
    printf '#!/usr/bin/env bash\nexec %q %s "$@"\n' "$tools/zig/bin/zig" "$tool" >"$2/bin/${tool%% *}"
    chmod +x "$2/bin/${tool%% *}"
  done
}

# cross_build PLATFORM: leaves the program at build/PLATFORM/varve.
cross_build() {
  install_from_conda zig 'zig=0.15' || fail "building for $1 takes micromamba"
  prepare_target "$1" "$tools/$1"
  cmake --preset cross --log-level=WARNING -B "build/$1" -DVARVE_PLATFORM="$1" -DVARVE_TARGET_ROOT="$tools/$1" >/dev/null
  cmake --build "build/$1" --target varve --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
}
