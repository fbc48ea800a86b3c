#!/usr/bin/env bash
# Sets up the real Claude Code, Codex, Gemini CLI, Copilot CLI and opencode, and drives each with a scripted model. It
# needs Linux, Go and Node.js 20 or later. Each agent gets an empty environment, a scratch home and a network namespace
# with loopback only. Arguments name the agents to test, and RUN can hold a pattern for the tests' names.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=.ci/lib.sh
source ../../.ci/lib.sh

need_debian_package ip iproute2
need_debian_package tmux tmux
need_debian_package zsh zsh
need_debian_package bwrap bubblewrap
need_debian_package socat socat
isolated=(unshare --net --pid --fork --kill-child --mount-proc) # so that no daemon of an agent outlives its test
((EUID == 0)) || isolated+=(--map-root-user)
if ! "${isolated[@]}" ip link set lo up; then
  echo "SKIPPED: the agents are run only in a network namespace, and this machine allows none" >&2
  exit 0
fi

install_npm_packages
modules=$PWD/node_modules

build_scratch_chipd
go test -c -o "$scratch/agents.test" .
# The install scripts, which are not run, would link the native programs.
arch=$(node -p process.arch)
ln -s "$modules/@anthropic-ai/claude-code-linux-$arch/claude" "$modules/@github/copilot-linux-$arch/copilot" \
  "$modules/opencode-linux-$arch/bin/opencode" "$modules/.bin/codex" "$modules/.bin/gemini" "$(node -p process.execPath)" "$scratch/bin"

# As many agents run at once as there are cores, the slowest first. Each one's log is printed whole.
(($# > 0)) || set -- gemini opencode copilot codex claude
# shellcheck disable=SC2016 # the inner shell expands these
printf '%s\n' "$@" | xargs -P "$(nproc)" -I AGENT "${isolated[@]}" bash -c '
  ip link set lo up && env -i PATH="$0/bin:/usr/bin:/bin" "$0/agents.test" -test.v -test.timeout 15m -test.run "$2" -agent "$1" &>"$0/$1.log"
  status=$?
  flock "$0" sed "s/^/$1: /" "$0/$1.log"
  exit $status' "$scratch" AGENT "${RUN:-}"
