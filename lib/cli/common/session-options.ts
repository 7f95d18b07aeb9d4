import type { SessionOptions } from "../../core/event/session-kind.ts";
import { SESSION_KINDS } from "../../core/event/session-kind.ts";
import { salaam } from "../../core/hosts/salaam/adapter.ts";
import type { Arguments, Command } from "./command.ts";

export const SESSION_OPTIONS: Command["options"] = {
  "session-kind": {
    host: salaam.name,
    value: "KIND",
    choices: SESSION_KINDS,
    summary: "The kind of session. Hooks run only in a desk session, the default",
  },
  "tools-user": { host: salaam.name, summary: "Run no hooks, because the agent's commands run as a separate user" },
};

export function sessionOptionsFrom({ options }: Arguments): SessionOptions {
  return {
    sessionKind: SESSION_KINDS.find((kind) => kind === options["session-kind"]),
    toolsUser: options["tools-user"] === true,
  };
}
