import { join, resolve } from "node:path";
import { entryOf } from "../../../base/entry-of.ts";
import { CLAUDE_FIELDS } from "../claude/profile.ts";
import { COMMON_EVENTS, type Profile } from "../protocol/profile.ts";
import { salaam } from "./adapter.ts";

const names = { name: "salaam", title: "Salaam" };
const events = [...COMMON_EVENTS, "Notification"];
const TOOL_NAMES = {
  salaam_local: ["Bash", "Edit", "Write", "Read"],
  salaam_web_search: ["WebSearch"],
  salaam_web_fetch: ["WebFetch"],
};

export const profile: Profile = {
  ...names,
  host: salaam,
  folder: (home) => join(home, ".config/salaam"),
  userFile: (home, environment) => resolve(environment.SALAAM_HOOKS_FILE || join(home, ".config/salaam/hooks.json")),
  projectFiles: [".salaam/hooks.json"],
  formats: [{ ...names, paths: /^(.*)\/\.(?:config\/)?salaam\/[^/]+$/, events, fields: CLAUDE_FIELDS }],
  protectedNames: [".salaam/hooks.json"],
  protectedInHome: [".config/salaam/hooks.json"],
  importing: { namesFor: (word) => entryOf(TOOL_NAMES, word) },
  registration: {
    events,
    timeouts: Object.fromEntries(events.map((event) => [event, 600])),
    onFailure: (guard) => (guard ? "exit 2" : undefined),
  },
};
