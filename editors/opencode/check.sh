#!/usr/bin/env bash
# Checks the plugin against opencode's own types, with the editors' linters. tests/agents/run.sh runs it in opencode.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=.ci/lib.sh
source ../../.ci/lib.sh

install_npm_packages
cd ..
install_npm_packages
npx tsc -p opencode
npx eslint opencode
npx prettier --check opencode
