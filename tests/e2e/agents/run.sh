#!/bin/sh
# Drives the real agent clients against a mock model. Arguments go to `bun test`.
# The clients are installed once (about 1 GB), into $HOSTS_PREFIX if that is set.
set -eu
cd "$(dirname "$0")/../../.."

clients="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 @github/copilot@1.0.102"
# Qwen Code needs Node 22 or later on PATH.
clients="$clients @qwen-code/qwen-code@0.24.4"
export HOSTS_PREFIX="${HOSTS_PREFIX:-$PWD/node_modules/.cache/agent-clients}"
for client in $clients; do
  if ! grep -qs "\"version\": \"${client##*@}\"" "$HOSTS_PREFIX/node_modules/${client%@*}/package.json"; then
    mkdir -p "$HOSTS_PREFIX"
    # shellcheck disable=SC2086
    npm install --prefix "$HOSTS_PREFIX" --save-exact --ignore-scripts --no-audit --no-fund $clients
  fi
done

sh scripts/bun.sh run build
# From here on, the only network is loopback.
if [ "$(id -u)" = 0 ]; then namespaces=-n; else namespaces=-rn; fi
exec unshare "$namespaces" sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh \
  sh scripts/bun.sh test --timeout 120000 ./tests/e2e/agents/*.clients.ts ./tests/e2e/agents/*/*.clients.ts "$@"
