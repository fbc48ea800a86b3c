# shellcheck shell=bash
# What the test scripts and the release share. They source it.

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# apt_get waits for its turn, since two parts may run at once and "apt-get update" would not wait.
apt_get() { DEBIAN_FRONTEND=noninteractive flock --close /var/lib/apt apt-get -o DPkg::Lock::Timeout=900 -qq "$@"; }

# need_debian_package PROGRAM PACKAGE [PROGRAM PACKAGE]... installs each package whose program is not there.
need_debian_package() {
  local missing=()
  while (($# > 0)); do
    has "$1" || missing+=("$2")
    shift 2
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)) || ! has apt-get; then
    fail "install these first (on Debian: sudo apt-get install ${missing[*]})"
  fi
  apt_get update
  apt_get install -y --no-install-recommends "${missing[@]}"
}

# debian_mirror LABEL prints where this machine's apt gets that archive.
debian_mirror() {
  compgen -G '/var/lib/apt/lists/*Release' >/dev/null || apt_get update >&2
  # shellcheck disable=SC2016 # apt fills in the field
  apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# conda_prefix NAME VERSION prints the package's place in the user's cache folder.
conda_prefix() { echo "${XDG_CACHE_HOME:-$HOME/.cache}/chipd/$1-$2"; }

# install_conda_package NAME VERSION PREFIX creates that environment unless it has the package.
install_conda_package() {
  # conda writes a package's record last, so an install that was cut short is done again.
  compgen -G "$3/conda-meta/$1-*.json" >/dev/null && return
  has micromamba || fail "install micromamba first; it fetches $1 $2 from conda-forge into $3"
  micromamba create -y -q -p "$3" --override-channels -c conda-forge "$1=$2"
}

# need_conda_package NAME VERSION installs it in the user's cache folder, once, and puts it first on PATH.
need_conda_package() {
  local prefix
  prefix=$(conda_prefix "$1" "$2")
  install_conda_package "$1" "$2" "$prefix"
  PATH=$prefix/bin:$PATH
}

# Installs VS Code's server and a browser, and says where in CODE_SERVER_PREFIX and CHROMIUM.
need_vscode() {
  local version=4.114.0
  CODE_SERVER_PREFIX=${CODE_SERVER_PREFIX:-$(conda_prefix code-server "$version")}
  need_debian_package "${CHROMIUM:-chromium}" chromium
  install_conda_package code-server "$version" "$CODE_SERVER_PREFIX" # not on PATH, where its node would replace ours
  has "${CHROMIUM:-chromium}" || fail "CHROMIUM is $CHROMIUM, which is not a program"
  CHROMIUM=$(command -v "${CHROMIUM:-chromium}")
  export CODE_SERVER_PREFIX CHROMIUM
}

# Installs what the current folder's lock file says, unless that is done.
install_npm_packages() {
  has npm || fail "install Node.js 20.19 or later, with npm, first"
  cmp -s package-lock.json node_modules/.installed-lock.json && return
  npm ci --ignore-scripts --no-audit --no-fund
  cp package-lock.json node_modules/.installed-lock.json
}

# Puts this checkout's chipd first on PATH, with folders of its own under $scratch. When the script ends, so does
# its host. Tests make their workspaces in $CHIPD_TEST_WORKSPACES.
build_scratch_chipd() {
  has go || fail "install Go first"
  scratch=$(mktemp -d /tmp/chipd-test.XXXXXX) # not TMPDIR, which may be too long for a socket's path
  export CHIPD_STATE_DIR=$scratch/state CHIPD_SOCKET_DIR=$scratch/sockets CHIPD_TEST_WORKSPACES=$scratch/workspaces
  trap remove_scratch EXIT
  mkdir "$CHIPD_TEST_WORKSPACES"
  go build -o "$scratch/bin/chipd" "$(go list -m)/cmd/chipd"
  PATH=$scratch/bin:$PATH
}

remove_scratch() {
  "$scratch/bin/chipd" stop --all &>/dev/null || true
  rm -rf "$scratch"
}
