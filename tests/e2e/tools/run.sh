#!/bin/sh
# Runs real development tools as hooks with no grants. Arguments go to `bun test`.
# Go, Ruby, Git LFS, pytest and CPython's tests come from the system. The rest are installed once, into $TOOLS_PREFIX if that is set.
set -eu
cd "$(dirname "$0")/../../.."
export TOOLS_PREFIX="${TOOLS_PREFIX:-$PWD/node_modules/.cache/tools}"

packages="corepack@0.34.7 eslint@9.39.5 jiti@2.7.0 tsx@4.23.16 typescript@5.9.3 vite@6.4.6 vitest@3.2.7"
packages="$packages eslint_d@14.3.0 yarn@1.22.22"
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

# Both versions of Yarn have a program called yarn, so this one gets a folder of its own.
if [ ! -d "$TOOLS_PREFIX/yarn4/node_modules" ]; then
  npm install --prefix "$TOOLS_PREFIX/yarn4" --ignore-scripts --no-audit --no-fund @yarnpkg/cli-dist@4.19.0
fi

if [ ! -x "$TOOLS_PREFIX/conda/bin/jj" ] && command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --root-prefix "$TOOLS_PREFIX/mamba" --prefix "$TOOLS_PREFIX/conda" \
    --channel conda-forge fnm mise uv gh gradle=9.3.1 jujutsu=0.40.0 maven=3.9.16 poetry=2.5.1 pre-commit=4.7.0
fi

sh scripts/bun.sh run build
exec sh scripts/bun.sh test --timeout 180000 ./tests/e2e/tools/*.tools.ts "$@"
