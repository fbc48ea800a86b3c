#!/usr/bin/env bash
# Follows docs/guide.md into real VS Code, and runs the model loop in src/, as an author would: outside the checkout,
# from the release's tarballs, and with neither Go nor chipd on the PATH. It installs what is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
checkout=$PWD
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

need_vscode
.ci/trial-release

scratch=$(mktemp -d /tmp/chipd-guide.XXXXXX) # not TMPDIR, which may be too long for a socket's path
trap 'rm -rf "$scratch"' EXIT
cp -R docs/examples docs/guide.md "$scratch/"

# Go may share its folder with the system's tools, so the PATH becomes one folder of links to all the rest.
mkdir "$scratch/bin"
ln -s "$(node -p process.execPath)" "$checkout/editors/node_modules/.bin/vsce" "$scratch/bin/"
IFS=: read -r -a folders <<<"$PATH"
for folder in "${folders[@]}"; do
  ln -s "$folder"/* "$scratch/bin/" 2>/dev/null || true # the first of each name wins
done
rm -f "$scratch"/bin/{go,gofmt,chipd}
PATH=$scratch/bin

DIST=$checkout/dist
TARGET=$(node -p 'process.platform + "-" + process.arch')
export DIST TARGET

cd "$scratch/examples"
npm ci --prefer-offline --no-audit --no-fund
npm install --no-save --offline --no-audit --no-fund "$DIST"/chipd-client-*.tgz "$DIST/chipd-$TARGET"-*.tgz
npm run check
npm test
