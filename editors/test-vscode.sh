#!/usr/bin/env bash
# Checks the TypeScript client and the VS Code extension: lint, types, the client's tests, then the packaged
# extension in real VS Code. Arguments go to that last run, as in --test-name-pattern=reload.
#
# It needs Go, Node.js and micromamba, and installs the rest: npm packages, conda-forge's code-server under
# ~/.cache/chipd/, and, as root, Debian's Chromium. Other users are told which package to install.
#
#   CHROMIUM                the browser, if it is not chromium on the PATH
#   CODE_SERVER_PREFIX      the conda environment that has, or gets, code-server
#   CHIPD                   a binary to package instead of building one
#   CHIPD_TEST_PATIENCE_MS  how long a scenario waits for one thing (90000)
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=editors/test-setup.sh
source ./test-setup.sh

code_server=4.114.0
CODE_SERVER_PREFIX=${CODE_SERVER_PREFIX:-$(conda_prefix code-server "$code_server")}
export CODE_SERVER_PREFIX

install_npm_packages() {
  cmp -s package-lock.json node_modules/.installed-lock.json && return
  npm ci --ignore-scripts --no-audit --no-fund
  cp package-lock.json node_modules/.installed-lock.json
}

has go || fail "install Go first"
has npm || fail "install Node.js 20.19 or later, with npm, first"
need_debian_package "${CHROMIUM:-chromium}" chromium
need_debian_package ps procps
install_conda_package code-server "$code_server" "$CODE_SERVER_PREFIX" # not on PATH, where its node would replace ours
install_npm_packages
has "${CHROMIUM:-chromium}" || fail "CHROMIUM is $CHROMIUM, which is not a program"
CHROMIUM=$(command -v "${CHROMIUM:-chromium}")
export CHROMIUM

npm run check
npm run package --workspace vscode
CHIPD=$PWD/vscode/dist/extension/bin/chipd npm test --workspaces
cd vscode
exec node --import tsx --test-reporter=spec "$@" test/vscode.test.ts
