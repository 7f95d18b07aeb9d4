import { expect, test } from "bun:test";
import { findScripts } from "../../../lib/core/scripts/named-scripts.ts";
import { command, world } from "../../support/world.ts";

test.each([
  ["python3 hook", "", "python"],
  ["bash hook.py", "#!/usr/bin/python3\n", "shell"],
  ["npx tsx hook.ts", "", "javascript"],
  ["uv run hook.sh", "#!/bin/sh\n", "shell"],
  [". ./settings.conf", "", "shell"],
  ["jq -f rule", "", "other"],
  ["./hook", "#!/home/ubuntu/bin/bash\n", "shell"],
  ["./hook", "#!/opt/node/bin/python3.12 -u\n", "python"],
  ["./hook", "\ufeff#!/usr/bin/env node\r\n", "javascript"],
  ["./hook", "#!/usr/bin/env -S uv run --script\n", "python"],
  ["./hook", "#!/usr/bin/awk -f\n", "other"],
  ["./hook.py", "", "python"],
  ["./hook", "echo\n", "shell"],
])("the script of %j that holds %j is read as %s", (line, text, language) => {
  const w = world();
  w.write("hook", text);
  const { texts } = findScripts(command(line), {
    workspace: w.workspace,
    home: w.home,
    wanted: () => true,
    read: () => text,
  });
  expect(texts.map((script) => script.language)).toEqual([language]);
});
