#!/usr/bin/env bash
# Drives `chipd mcp` with the official TypeScript MCP client, beside an editor. It needs Go and Node.js 20.19 or later.
# Set CHIPD to test a binary that is already built.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

npm ci --ignore-scripts --no-audit --no-fund
npm run check

if [[ -z ${CHIPD:-} ]]; then
  build=$(mktemp -d)
  trap 'rm -rf "$build"' EXIT
  export CHIPD=$build/chipd
  go build -o "$CHIPD" ../../cmd/chipd
fi
npm test
