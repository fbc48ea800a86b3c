#!/usr/bin/env bash
# Checks the Neovim plugin, and chipd in Neovim without it: format, lint, types, then tests in headless Neovim.
# It installs what is missing. An argument keeps the tests whose name contains it. See docs/neovim.md.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=.ci/lib.sh
source ../.ci/lib.sh

need_debian_package ps procps
need_debian_package python3 python3
need_debian_package luacheck lua-check
need_conda_package stylua 2.5.2
need_conda_package lua-language-server 3.17.1
need_conda_package nvim 0.12.2
# Types are checked against this Neovim's, whichever runs the tests.
types=$(nvim --clean -l - <<<'io.write(vim.env.VIMRUNTIME)')
if [[ -n ${NVIM_VERSION:-} ]]; then need_conda_package nvim "$NVIM_VERSION"; fi
build_scratch_chipd
export XDG_STATE_HOME=$scratch/xdg XDG_CACHE_HOME=$scratch/xdg XDG_DATA_HOME=$scratch/xdg

cd nvim
stylua --check .
luacheck --quiet .
VIMRUNTIME=$types lua-language-server --check . --checklevel Warning --logpath "$scratch/luals" --metapath "$scratch/luals"
nvim --clean -l test/run.lua "$@"
