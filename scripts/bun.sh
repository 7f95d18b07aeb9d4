#!/bin/sh
# Installs the locked dependencies, then runs the pinned Bun with the given arguments. Needs npm, or any Bun.
set -eu
cd "$(dirname "$0")/.."
. bin/platform.sh

pinned=$(sed -n 's/^ *"bun": "\(.*\)",\{0,1\}$/\1/p' package.json)
is_pinned() { [ "$("$1" --version 2>/dev/null)" = "$pinned" ]; }

if is_pinned node_modules/.bin/bun; then
  node_modules/.bin/bun install --frozen-lockfile --silent
else
  # Only the pinned Bun is sure to read bun.lock. It is fetched apart, so that no other lockfile appears here.
  echo "Installing Bun $pinned and the dependencies" >&2
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  echo "{ \"dependencies\": { \"$runtime_package\": \"$pinned\" } }" >"$scratch/package.json"
  if command -v npm >/dev/null; then
    npm install --prefix "$scratch" --loglevel error >&2
  else
    bun install --cwd "$scratch" >&2
  fi
  # --force runs the install script of the bun package again, where an earlier install left it out.
  "$scratch/node_modules/$runtime_package/bin/bun" install --frozen-lockfile --force >&2
  rm -rf "$scratch"
fi

PATH=$PWD/node_modules/.bin:$PATH exec node_modules/.bin/bun "$@"
