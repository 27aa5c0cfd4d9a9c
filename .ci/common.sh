# shellcheck shell=bash
# Sourced by every step: moves to the checkout's root, and installs tools into a folder that later runs reuse.
set -Eeuo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${PROMPTLS_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/promptls-ci}
mkdir -p "$cache"
cache=$(realpath "$cache")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "$0: failed: $BASH_COMMAND" >&2' ERR

fail() {
    echo "$0: $*" >&2
    exit 1
}

# Stops unless all these programs are on PATH.
need() {
    local program missing=()
    for program in "$@"; do
        command -v "$program" >/dev/null || missing+=("$program")
    done
    ((${#missing[@]} == 0)) || fail "install these first, and put them on PATH: ${missing[*]}"
}

# Installs those of these Debian packages that are missing.
debian_packages() {
    need dpkg-query apt-get
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || fail "run this first: sudo apt-get install ${missing[*]}"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# conda_packages FOLDER PACKAGE...: installs from conda-forge into that folder of the cache, and puts its programs on PATH.
conda_packages() {
    local folder=$cache/$1
    shift
    if [[ $(cat "$folder/.installed" 2>/dev/null) != "$*" ]]; then
        need micromamba
        rm -rf "$folder"
        micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@"
        echo "$*" >"$folder/.installed"
    fi
    export PATH=$folder/bin:$PATH
}

# python_packages FOLDER ARGUMENT...: the same from PyPI, with the arguments of `pip install`.
python_packages() {
    local folder=$cache/$1
    shift
    need python3
    [[ -x $folder/bin/pip ]] || python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
    export PATH=$folder/bin:$PATH
}

# Builds promptls, and prints its path, wherever cargo keeps its output.
debug_build() {
    need cargo python3
    cargo build --locked --bin promptls --message-format=json-render-diagnostics |
        python3 -c 'import json, sys; print(*filter(None, (json.loads(line).get("executable") for line in sys.stdin)))'
}

workflow_linters() {
    conda_packages tools/linters actionlint=1.7.12 shellcheck=0.11.0
}
