#!/usr/bin/env bash
# Lints Claude Code's mod, and checks its types against the declarations that the pinned Claude Code writes. It needs
# Linux and Node.js. Claude Code gets an empty environment, a scratch home and no network.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=.ci/lib.sh
source ../.ci/lib.sh

isolated=(unshare --net)
((EUID == 0)) || isolated+=(--map-root-user)
if ! "${isolated[@]}" true; then
  echo "SKIPPED: Claude Code is run only in a network namespace, and this machine allows none" >&2
  exit 0
fi
install_npm_packages
(cd ../tests/agents && install_npm_packages)
claude=$PWD/../tests/agents/node_modules/@anthropic-ai/claude-code-linux-$(node -p process.arch)/claude
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# It writes them as it loads the skill, and then fails for want of a model.
"${isolated[@]}" env -i -C "$scratch" HOME="$scratch" CLAUDE_CODE_TMPDIR="$scratch" ANTHROPIC_API_KEY=dummy \
  ANTHROPIC_BASE_URL=http://127.0.0.1:9 CLAUDE_CODE_MAX_RETRIES=0 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
  "$claude" -p /plugin-authoring </dev/null >/dev/null || true
install -D -t claude/.claude-plugin/types "$scratch"/claude-*/bundled-skills/*/*/plugin-authoring/types/claude-code.d.ts

npx tsc -p claude
npx eslint claude/hooks
npx prettier --check claude/hooks claude/tsconfig.json
