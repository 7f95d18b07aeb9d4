import { dirname, join } from "node:path";
import { SYSTEM_PATH } from "../../support/world.ts";
import { npmPackages } from "./cache.ts";
import { benchWorld, HARMLESS_CALL, silent } from "./subjects.ts";

const PACKAGES = { "cc-safety-net": "2.4.5", "@anthropic-ai/sandbox-runtime": "0.0.84" };

const JQ_GUARD = `#!/bin/bash
command=$(jq -r .tool_input.command)
if [[ $command == *db:reset* ]]; then echo "Ask a person first" >&2; exit 2; fi
`;

/** What people use instead. The slow ones take every fifth turn. */
export function peerSubjects() {
  const missing = ["jq", "rg", "socat"].filter((program) => !Bun.which(program, { PATH: SYSTEM_PATH }));
  if (missing.length > 0) throw new Error(`The peers need ${missing.join(", ")}. Install that, or pass --no-peers.`);
  const modules = npmPackages(PACKAGES);
  const world = benchWorld();
  const shared = {
    world,
    env: { PATH: `${dirname(Bun.which("node"))}:${SYSTEM_PATH}` },
    stdin: Buffer.from(JSON.stringify(world.event(HARMLESS_CALL))),
    expect: silent,
  };
  const program = (name) => join(modules, ".bin", name);
  const jq = Bun.spawnSync(["jq", "--version"], { env: world.env }).stdout.toString().trim();
  return [
    { ...shared, name: `bash and ${jq} guard, unconfined`, argv: [world.write("guard.sh", JQ_GUARD)] },
    {
      ...shared,
      name: `cc-safety-net ${PACKAGES["cc-safety-net"]}, unconfined`,
      argv: [program("cc-safety-net"), "hook", "--coding-cli"],
      every: 5,
    },
    {
      ...shared,
      name: `srt ${PACKAGES["@anthropic-ai/sandbox-runtime"]}, one command`,
      argv: [program("srt"), "-c", "true"],
      every: 5,
    },
  ];
}
