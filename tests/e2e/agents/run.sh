#!/bin/sh
# Drives the real agent clients against a mock model. Arguments go to `bun test`.
# The clients are installed once (about 2 GB), into $HOSTS_PREFIX if that is set.
set -eu
cd "$(dirname "$0")/../../.."

clients="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 @github/copilot@1.0.102"
clients="$clients @qwen-code/qwen-code@0.24.4 @factory/cli-linux-x64@0.225.2"
clients="$clients opencode-linux-x64@1.19.6 @earendil-works/pi-coding-agent@1.11.0"
export HOSTS_PREFIX="${HOSTS_PREFIX:-$PWD/node_modules/.cache/agent-clients}"
for client in $clients; do
  if ! grep -qs "\"version\": \"${client##*@}\"" "$HOSTS_PREFIX/node_modules/${client%@*}/package.json"; then
    mkdir -p "$HOSTS_PREFIX"
    # shellcheck disable=SC2086
    npm install --prefix "$HOSTS_PREFIX" --save-exact --ignore-scripts --no-audit --no-fund $clients
  fi
done

# Qwen Code and Pi need Node 22.
if [ "$(node -p 'parseInt(process.versions.node)')" -lt 22 ]; then
  [ -x "$HOSTS_PREFIX/node/bin/node" ] || micromamba create --yes --quiet --root-prefix "$HOSTS_PREFIX/mamba" \
    --prefix "$HOSTS_PREFIX/node" --channel conda-forge nodejs=22
  PATH=$HOSTS_PREFIX/node/bin:$PATH
fi

sh scripts/bun.sh run build
# From here on, the only network is loopback.
if [ "$(id -u)" = 0 ]; then namespaces=-n; else namespaces=-rn; fi
exec unshare "$namespaces" sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh \
  sh scripts/bun.sh test --timeout 120000 ./tests/e2e/agents/*.clients.ts ./tests/e2e/agents/*/*.clients.ts "$@"
