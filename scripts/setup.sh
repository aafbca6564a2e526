# shellcheck shell=bash disable=SC2034,SC2154
# Sourced by the other scripts, with $root set: what each needs from Debian 12, and how to build.

BUILD_PACKAGES=(gcc libc6-dev cmake ninja-build pkgconf libpcre2-dev libutf8proc-dev zlib1g-dev
    libisal-dev libzstd-dev libexpat1-dev libjansson-dev libxxhash-dev libpopt-dev libcsv-dev)
DEMO_PACKAGES=(lua5.4 lua-penlight)
TEST_PACKAGES=(bowtie-examples python3-pandas guile-3.0 antlr4 default-jdk-headless afl++
    libcmocka-dev libhts-dev mona strace graphviz lua5.4 zstd python3 python3-cffi python3-lark
    python3-numpy chromium fonts-dejavu-core "${DEMO_PACKAGES[@]}")
BENCH_PACKAGES=(bowtie-examples isal gzip golang-go nodejs node-acorn guile-3.0 libcgraph6 php-cli
    swi-prolog-core python3-polib python3-msgpack python3-cbor2 python3-bson python3-pil python3-arpy
    ruby python3-rdflib python3-pybtex python3-ldap mona libhyperscan-dev ripgrep mawk seqkit lua5.4 time python3 python3-cffi
    python3-lark python3-numpy python3-matplotlib afl++ antlr4 default-jdk-headless python3-pycparser python3-tinycss2
    "${DEMO_PACKAGES[@]}")

# Debian's interpreter is the one that sees Debian's Python packages.
PYTHON=/usr/bin/python3

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so nothing is installed. Its names for what is needed: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get -qq update
    # Slim images leave out /usr/share/doc, where the genome lies.
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install \
        -o 'Dpkg::Options::=--path-include=/usr/share/doc/bowtie*' \
        --no-install-recommends "${missing[@]}" >/dev/null
}

# usage: build_preset NAME [TARGET...]   Builds in build/NAME.
build_preset() {
    local quiet=()
    [[ -t 2 ]] || quiet=(--quiet)
    echo "Building in $root/build/$1" >&2
    cmake -S "$root" --preset "$1" --log-level=WARNING >/dev/null
    ninja "${quiet[@]}" -C "$root/build/$1" "${@:2}" >&2
}
