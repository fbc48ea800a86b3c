#!/usr/bin/env bash
# Sets up the real Claude Code, Codex and Gemini CLI, and drives each with a scripted model. It needs Linux, Go and
# Node.js 20 or later. Each agent gets an empty environment, a scratch home and a network namespace with loopback only.
# Arguments name the agents to test.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=.ci/lib.sh
source ../../.ci/lib.sh

need_debian_package ip iproute2
isolated=(unshare --net)
((EUID == 0)) || isolated+=(--map-root-user)
if ! "${isolated[@]}" ip link set lo up; then
  echo "SKIPPED: the agents are run only in a network namespace, and this machine allows none" >&2
  exit 0
fi

install_npm_packages
modules=$PWD/node_modules

build_scratch_chipd
go test -c -o "$scratch/agents.test" .
# Claude Code's install script, which is not run, would do the first.
ln -s "$modules/@anthropic-ai/claude-code-linux-$(node -p process.arch)/claude" "$modules/.bin/codex" "$modules/.bin/gemini" \
  "$(node -p process.execPath)" "$scratch/bin"

(($# > 0)) || set -- claude codex gemini
for agent; do
  "${isolated[@]}" bash -c 'ip link set lo up && exec env -i "$@"' - PATH="$scratch/bin:/usr/bin:/bin" \
    "$scratch/agents.test" -test.v -test.timeout 15m -agent "$agent"
done
