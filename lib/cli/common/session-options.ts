import type { SessionOptions } from "../../core/event/session-kind.ts";
import { SESSION_KINDS } from "../../core/event/session-kind.ts";
import { HOST_WITH_SESSION_KINDS } from "../../core/hosts/index.ts";
import type { Arguments, Command } from "./command.ts";

export const SESSION_OPTIONS: Command["options"] = {
  "session-kind": {
    host: HOST_WITH_SESSION_KINDS,
    value: "KIND",
    choices: SESSION_KINDS,
    summary: "The kind of session. Hooks run only in a desk session, the default",
  },
  "tools-user": {
    host: HOST_WITH_SESSION_KINDS,
    summary: "Run no hooks, because the agent's commands run as a separate user",
  },
};

export function sessionOptionsFrom({ options }: Arguments): SessionOptions {
  return {
    sessionKind: SESSION_KINDS.find((kind) => kind === options["session-kind"]),
    toolsUser: options["tools-user"] === true,
  };
}
