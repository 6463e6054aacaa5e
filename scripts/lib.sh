# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Programs that Debian lacks are installed here, outside the checkout.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/varve-tools

# The folder of the release preset.
# shellcheck disable=SC2034
release=build

# ccache then serves one checkout from another's objects.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# install_packages PACKAGE...: installs those of Debian's packages that are missing.
install_packages() {
  if ! has apt-get; then
    say "There is no apt-get here, so these are taken to be installed: $*"
    return
  fi
  local package missing=() root=(env DEBIAN_FRONTEND=noninteractive)
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID)); then
    has sudo || fail "install these as root, then try again: apt-get install ${missing[*]}"
    root=(sudo "${root[@]}")
  fi
  say "Installing ${missing[*]}"
  "${root[@]}" apt-get update -qq >&2
  "${root[@]}" apt-get install -qqy --no-install-recommends "${missing[@]}" >&2
}

# install_program PROGRAM PACKAGE: the same, for a program that people often have from elsewhere.
install_program() { has "$1" || install_packages "$2"; }

install_build_tools() {
  install_packages ca-certificates ccache cmake g++ ninja-build libfmt-dev libmariadb-dev libpq-dev libssl-dev \
    libtomlplusplus-dev
  install_program npm npm
}

install_test_tools() {
  install_build_tools
  install_packages chromium fish git groff-base libgtest-dev mariadb-client mold openssl pgbouncer \
    postgresql-client python3 sqlite3 zsh
}

# install_from_conda NAME PACKAGE...: fills $tools/NAME. False when that takes a micromamba that is not there.
install_from_conda() {
  local prefix=$tools/$1
  shift
  [[ -s $prefix/conda-meta/history ]] && return
  has micromamba || return
  say "Installing $* in $prefix"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 ||
    fail "micromamba could not install $*"
}

# build_preset PRESET [FLAG...]: configures and builds, printing only to standard error.
build_preset() {
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}" >&2
}
