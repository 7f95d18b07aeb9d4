import * as v from "valibot";
import { AGENTS } from "../hosts/index.ts";
import { rulesIn } from "./rule-list.ts";

const text = v.pipe(v.string(), v.nonEmpty("must not be empty"), v.excludes("\0", "must not hold a NUL character"));
const texts = v.array(text);
const flag = v.optional(v.boolean());

const host = v.pipe(
  v.string(),
  v.regex(
    /^((\*\.)?[\w-]+(\.[\w-]+)*\.?|\[[\dA-Fa-f:.]+\])(:\d{1,5})?$/,
    "must be a host such as pypi.org, *.example.com or 127.0.0.1:8080, with no scheme or path",
  ),
);

export const NetworkSchema = v.union([v.boolean(), v.array(host)], "must be true, false or a list of hosts");

const sharedGrants = {
  read: v.optional(texts),
  write: v.optional(texts),
  network: v.optional(NetworkSchema),
  env: v.optional(v.array(v.pipe(v.string(), v.regex(/^[A-Za-z_]\w*$/, "must be the name of a variable")))),
};

// Strict, because a misspelt restriction would leave a hook less confined than its author meant.
export const GrantsSchema = v.strictObject({
  workspace: v.optional(v.picklist(["read", "write", "full"])),
  ...sharedGrants,
  git: v.optional(v.picklist(["read", "write"])),
  envFile: flag,
  sockets: v.optional(texts),
  helpers: flag,
});

const rules = v.pipe(
  v.union([v.string(), v.array(v.string())]),
  v.transform((given) => [given].flat().join(", ")),
  v.check((joined) => rulesIn(joined).length > 0, "must be a rule such as Bash(git *), or several joined by |"),
);

const hostNames = AGENTS.map(({ host }) => host.name ?? "");
const hosts = v.pipe(
  v.array(v.picklist([...hostNames, ...hostNames.map((name) => `!${name}`)])),
  v.nonEmpty("must name an agent"),
  v.check((names) => new Set(names.map((name) => name.startsWith("!"))).size < 2, "must have a ! on all names or none"),
);

const commonFields = {
  id: v.optional(
    v.pipe(
      v.union([v.string(), v.pipe(v.number(), v.transform(String))]),
      v.maxLength(200, "must be under 200 characters"),
    ),
  ),
  enabled: flag,
  from: v.optional(v.array(v.picklist(hostNames))),
  timeout: v.optional(v.pipe(v.number(), v.gtValue(0, "must be a number of seconds above 0"))),
  if: v.optional(rules),
  hosts: v.optional(hosts),
  async: flag,
  onFailure: v.optional(v.picklist(["block", "continue"])),
  statusMessage: v.optional(v.string()),
  sandbox: v.optional(v.union([v.literal("off"), GrantsSchema])),
  pin: v.optional(texts),
  canApprove: flag,
};

// Not strict: hosts ignore fields they do not know, and a block pasted from their settings must work as it is.
export const CommandHandlerSchema = v.object({
  type: v.literal("command"),
  command: text,
  args: v.optional(v.array(v.pipe(v.string(), v.excludes("\0", "must not hold a NUL character")))),
  ...commonFields,
});

export const PluginHandlerSchema = v.object({
  type: v.literal("plugin"),
  path: v.optional(text),
  name: v.optional(text),
  options: v.optional(v.unknown()),
  ...commonFields,
});

export const HandlerSchema = v.variant("type", [CommandHandlerSchema, PluginHandlerSchema]);

/** The top-level fields that only the user file may set. */
export const SettingsSchema = v.object({
  sandbox: v.optional(
    v.union([
      v.literal("off"),
      v.strictObject({
        backend: v.optional(v.picklist(["auto", "landlock", "bwrap", "off"])),
        landlockAbi: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
        supervisor: flag,
        ...sharedGrants,
      }),
    ]),
  ),
  resident: flag,
  stopLimit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
  keepLogDays: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
});
