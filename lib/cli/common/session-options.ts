import type { SessionOptions } from "../../core/event/session-kind.ts";
import { SESSION_KINDS } from "../../core/event/session-kind.ts";
import type { Arguments, Command } from "./command.ts";

export const SESSION_OPTIONS: Command["options"] = {
  "session-kind": {
    value: "KIND",
    choices: SESSION_KINDS,
    summary: "Hooks run only in a desk session (the default)",
  },
  "tools-user": { summary: "The agent's commands run as a separate user, so no hook runs" },
};

export function sessionOptionsFrom({ options }: Arguments): SessionOptions {
  return {
    sessionKind: SESSION_KINDS.find((kind) => kind === options["session-kind"]),
    toolsUser: options["tools-user"] === true,
  };
}
