#!/usr/bin/env bash
# Checks the Emacs example: the compiler's warnings, checkdoc, then chipd's main job through jsonrpc.el.
# It installs what is missing. See docs/lsp.md.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=.ci/lib.sh
source ../.ci/lib.sh

need_debian_package emacs emacs-nox
build_scratch_chipd
cp emacs/*.el "$scratch"
cd "$scratch"

# Native compilation would go on in processes that outlive Emacs.
batch() { HOME=$scratch emacs -Q --batch --eval '(setq comp-enable-subr-trampolines nil)' -L . "$@"; }

batch --eval '(setq byte-compile-error-on-warn t)' -f batch-byte-compile ./*.el
remarks=$(batch --eval '(mapc (function checkdoc-file) (file-expand-wildcards "*.el"))' 2>&1)
[[ -z $remarks ]] || fail "checkdoc: $remarks"
batch -l chipd-example-test -f ert-run-tests-batch-and-exit
