#!/bin/sh
# Checks the code that docs/guide.md and docs/tools.md quote, and runs it
# against a chipd built from this checkout. Needs Go, Node.js 20 and npm.
set -eu
cd "$(dirname "$0")"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

npm ci --no-audit --no-fund
rm -rf dist
npm run check
go build -o "$scratch/bin/chipd" ../../cmd/chipd
PATH="$scratch/bin:$PATH" CHIPD_STATE_DIR="$scratch/state" npm test
