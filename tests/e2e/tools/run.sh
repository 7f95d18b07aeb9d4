#!/bin/sh
# Runs real development tools as hooks with no grants. Arguments go to `bun test`.
# Go, Git LFS, pytest and CPython's tests come from the system. The rest are installed once, into $TOOLS_PREFIX if that is set.
set -eu
cd "$(dirname "$0")/../../.."
export TOOLS_PREFIX="${TOOLS_PREFIX:-$PWD/node_modules/.cache/tools}"

packages="corepack@0.34.7 eslint@9.39.5 jiti@2.7.0 tsx@4.23.16 typescript@5.9.3 vite@6.4.6 vitest@3.2.7"
for package in $packages; do
  if ! grep -qs "\"version\": \"${package##*@}\"" "$TOOLS_PREFIX/npm/node_modules/${package%@*}/package.json"; then
    mkdir -p "$TOOLS_PREFIX/npm"
    # shellcheck disable=SC2086
    npm install --prefix "$TOOLS_PREFIX/npm" --save-exact --ignore-scripts --no-audit --no-fund $packages
  fi
done

if [ ! -d "$TOOLS_PREFIX/corepack/v1/pnpm/9.15.9" ]; then
  COREPACK_HOME="$TOOLS_PREFIX/corepack" "$TOOLS_PREFIX/npm/node_modules/.bin/corepack" install --global pnpm@9.15.9
fi

if [ ! -x "$TOOLS_PREFIX/conda/bin/fnm" ] && command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --root-prefix "$TOOLS_PREFIX/mamba" --prefix "$TOOLS_PREFIX/conda" \
    --channel conda-forge fnm mise uv
fi

sh scripts/bun.sh run build
exec sh scripts/bun.sh test --timeout 180000 ./tests/e2e/tools/*.tools.ts "$@"
