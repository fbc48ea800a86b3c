#!/usr/bin/env bash
# Checks the TypeScript client and the VS Code extension: lint, types, the client's tests, then the packaged
# extension in real VS Code. Arguments go to that last run, as in --test-name-pattern=reload. With --by-hand it
# only packages the extension, and serves it with the scripted model for you to try; see docs/development.md.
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
# shellcheck source=.ci/lib.sh
source ../.ci/lib.sh

has go || fail "install Go first"
need_debian_package ps procps
need_vscode
install_npm_packages

npm run package --workspace vscode
if [[ ${1:-} == --by-hand ]]; then exec node --import tsx vscode/test/byHand.ts; fi

npm run check
CHIPD=$PWD/vscode/dist/extension/bin/chipd npm test --workspaces
cd vscode
exec node --import tsx --test-reporter=spec "$@" test/vscode.test.ts
