import { join, resolve } from "node:path";
import { CLAUDE_FIELDS } from "../claude/profile.ts";
import { COMMON_EVENTS, type Profile } from "../protocol/profile.ts";
import { salaam } from "./adapter.ts";

const names = { name: "salaam", title: "Salaam" };
const events = [...COMMON_EVENTS, "Notification"];

export const profile: Profile = {
  ...names,
  host: salaam,
  folder: (home) => join(home, ".config/salaam"),
  userFile: (home, environment) => resolve(environment.SALAAM_HOOKS_FILE || join(home, ".config/salaam/hooks.json")),
  projectFiles: [".salaam/hooks.json"],
  formats: [{ ...names, paths: /^(.*)\/\.(?:config\/)?salaam\/[^/]+$/, events, fields: CLAUDE_FIELDS }],
  protectedNames: [".salaam/hooks.json"],
  protectedInHome: [".config/salaam/hooks.json"],
  registration: {
    events,
    timeouts: Object.fromEntries(events.map((event) => [event, 600])),
    handlerFields: (timeout) => ({ timeout }),
    onFailure: (guard) => (guard ? "exit 2" : undefined),
  },
};
