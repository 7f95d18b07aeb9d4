import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { PROFILES } from "../../../lib/core/hosts/profiles.ts";
import { whyNeverOffered } from "../../../lib/core/policy/refusals/never-offered.ts";
import { locationsFor } from "../../../lib/core/workspace/locations.ts";
import { world } from "../../support/world.ts";

function isOffered(w, path) {
  return !whyNeverOffered(w.path(path), "write", { locations: locationsFor(w.workspace, w.env), environment: w.env });
}

test.each(PROFILES.map((profile) => [profile.name, profile]))(
  "what %s obeys is never offered, and a hook's data beside it is",
  (name, { folder, userFile, protectedInHome = [], sensitiveFiles = [] }) => {
    const w = world();
    const own = folder(w.home, {});
    const closed = [
      own,
      userFile(w.home, {}),
      ...protectedInHome.map((name) => `~/${name}`),
      ...sensitiveFiles.map((name) => join(own, `${name.slice(0, 3)}*`)),
    ];
    expect(closed.filter((path) => isOffered(w, path))).toEqual([]);
    // All of OpenCode's folder is settings and code. Its data is elsewhere.
    expect(isOffered(w, join(own, "mytool/visits.log"))).toBe(name !== "opencode");
  },
);

test.each([
  ["~/.config/claude-notify/seen.json", true],
  ["~/.config/salaam-notify/seen.json", true],
  ["~/.config/salaam/config.json", false],
  ["~/.copilot/hooks/audit.log", true],
  ["~/.copilot/hooks/log.json", false],
  ["~/.copilot/hooks/log-*", false],
  ["~/.copilot/hooks/log-*.txt", true],
  ["~/.claude/projects", false],
  ["~/.copilot/session-state", false],
  ["~/.claude/projects/hook.log", true],
  ["~/.copilot/installed-plugins/a.log", false],
  ["~/.cursor/extensions/a.log", false],
  ["~/.config/Cursor/User/settings.json", false],
])("whether a write to %s is offered: %p", (path, expected) => {
  expect(isOffered(world(), path)).toBe(expected);
});

test.each([
  ["", true],
  ["echo", false],
])("whether a lock file that is executable and holds %j is offered: %p", (text, expected) => {
  const w = world();
  chmodSync(w.write("~/.claude/tool/a.lock", text), 0o755);
  expect(isOffered(w, "~/.claude/tool/a.lock")).toBe(expected);
});
