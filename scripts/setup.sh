#!/usr/bin/env bash
# Installs whatever is missing for one purpose: run, compile, test, lint, package, bench, voice, cluster, macos, glibc, or
# ffmpeg and its versions. It needs Rust, and apt-get or Homebrew.
# A toolchain that the system cannot give comes from conda-forge, into .tools/.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/.tools/rust/bin:$PWD/.tools/node/bin:$PATH"
TARGET=wasm32-unknown-unknown
MICROMAMBA="install micromamba, which fetches programs from conda-forge"

has() { command -v "$1" >/dev/null; }

fail() {
  echo "setup: $*" >&2
  exit 1
}

debian() {
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -q
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
}

# Takes pairs of a program and its Debian package. Homebrew's formula has the program's name.
programs() {
  local packages=() formulas=()
  while (($#)); do
    has "$1" || { formulas+=("$1") && packages+=("$2"); }
    shift 2
  done
  ((${#packages[@]})) || return 0
  if has apt-get; then
    debian "${packages[@]}"
  elif has brew; then
    brew install "${formulas[@]}"
  else
    fail "install these, then run this again: ${formulas[*]}"
  fi
}

conda_forge() {
  local name=$1 remedy=$2
  shift 2
  has micromamba || fail "$remedy"
  micromamba create --yes --quiet --prefix "$PWD/.tools/$name" --channel conda-forge "$@"
  hash -r
}

rust() {
  has rustc && [[ -d $(rustc --print target-libdir --target $TARGET) ]] && return
  has rustup && rustup target add $TARGET && return
  conda_forge rust "install Rust 1.95 or later and its $TARGET target: https://rustup.rs" \
    rust=1.96.0 rust-std-$TARGET=1.96.0
}

browser() {
  if [[ $OSTYPE == darwin* ]]; then
    [[ -d "/Applications/Google Chrome.app" ]] || has chromium || brew install --cask google-chrome
    return
  fi
  # Ubuntu's package is a snap, which motionbox cannot use. There, `motionbox connect` offers to fetch a browser.
  has google-chrome || has chromium-browser || grep -qs '^ID.*ubuntu' /etc/os-release || programs chromium chromium
  programs Xvfb xvfb cc build-essential
  if has apt-get; then
    debian fontconfig fonts-inter fonts-dejavu-core fonts-liberation fonts-noto-color-emoji fonts-wqy-microhei
  fi
}

node_packages() {
  if ! has node || (($(node -p 'parseInt(process.versions.node)') < 22)); then
    conda_forge node "install Node 22 or later: https://nodejs.org" nodejs=22
  fi
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] || (cd "$1" && npm ci --no-audit --no-fund)
}

# Debian's Python has no ensurepip, which venv needs, until python3-venv is installed. macOS's is too old.
makes_venvs() { "$1" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

python_packages() {
  local python=python3 venv=.tools/python
  # The copy is made last, so an interrupted install is done again. So is one whose interpreter has gone.
  cmp -s tests/requirements.txt $venv/requirements.txt && [[ -x $venv/bin/python ]] && return
  if ! makes_venvs $python; then
    if has apt-get; then
      debian python3-venv
      python=/usr/bin/python3
    elif has brew; then
      brew install python
      python=$(brew --prefix)/bin/python3
    fi
    makes_venvs "$python" || fail "install Python 3.11 or later, with its venv module: https://www.python.org"
  fi
  "$python" -m venv --clear $venv
  $venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement tests/requirements.txt
  cp tests/requirements.txt $venv/
}

case ${1-} in
  run)
    rust
    browser
    programs ffmpeg ffmpeg jq jq
    ;;
  compile)
    rust
    [[ $OSTYPE != linux* ]] || programs cc build-essential
    cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
    ;;
  test)
    [[ $OSTYPE != linux* ]] || programs strace strace script bsdutils lsof lsof
    programs zip zip unzip unzip
    has chrome-headless-shell || programs chromium-headless-shell chromium-headless-shell
    ! has apt-get || debian libegl1 libegl-mesa0 libgl1-mesa-dri
    has firefox-esr || programs firefox firefox-esr
    has docker-registry || debian docker-registry
    [[ -x .tools/oci/bin/cosign ]] || conda_forge oci "$MICROMAMBA" oras=1 cosign=3.0
    node_packages .
    python_packages
    ;;
  lint)
    programs shellcheck shellcheck
    cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
    has actionlint || [[ -x .tools/actionlint/bin/actionlint ]] || conda_forge actionlint "install actionlint" actionlint
    node_packages .
    python_packages
    ;;
  package)
    programs zip zip
    has npm || conda_forge node "install Node: https://nodejs.org" nodejs=22
    ;;
  ffmpeg)
    for version in "${@:2}"; do
      # Like Fedora's, the LGPL build has OpenH264 and no x264.
      [[ $version == openh264 ]] && wanted='7.1=lgpl*' || wanted="$version=gpl*"
      [[ -x .tools/ffmpeg-$version/bin/ffmpeg ]] || conda_forge "ffmpeg-$version" "$MICROMAMBA" "ffmpeg=$wanted"
    done
    ;;
  voice) [[ $OSTYPE != darwin* ]] || programs micromamba micromamba ;;
  glibc) [[ -d .tools/glibc/lib ]] || conda_forge glibc "$MICROMAMBA" sysroot_linux-64=2.34 libgcc ;;
  cluster)
    debian slurm-wlm munge
    python_packages
    [[ -x .tools/python/bin/kubernetes-validate ]] || .tools/python/bin/python -m pip install --quiet kubernetes-validate==1.37.0
    ;;
  macos)
    [[ -x .tools/macos/bin/zig ]] || conda_forge macos "$MICROMAMBA" zig=0.15 \
      rust=1.96.0 rust-std-$TARGET=1.96.0 rust-std-aarch64-apple-darwin=1.96.0
    ;;
  bench)
    has chrome-headless-shell || programs chromium-headless-shell chromium-headless-shell
    node_packages bench
    ;;
  *) fail "name a purpose: run, compile, test, lint, package, bench, voice, cluster, macos, glibc or ffmpeg" ;;
esac
