import { basename, relative, resolve } from "node:path";
import { isRecord } from "../../base/json.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { EventContext } from "../config/context.ts";
import type { AgentEvent } from "../event/event.ts";
import { guardsToolCall } from "../event/events.ts";
import type { Call } from "../hosts/protocol/host.ts";
import type { Locations } from "../workspace/locations.ts";
import { ANY_AGENT, ANY_AGENT_FOLDER } from "./agent-names.ts";

/** What a tool call could change: the files it names, or whatever its shell line does. */
interface CallTargets {
  readonly cwd: string;
  readonly paths: readonly string[];
  readonly line: string;
}

const CHANGES_FILES = /write|edit|patch|move|delete|create/i;
const PATH_FIELDS = ["file_path", "notebook_path", "path", "source", "destination"];
const TELLTALES =
  /hookc|trust|allow\b.*--(yes|never)|revoke|uninstall|disable|pause|with-grants|XDG_|\W\.(config|local)\b/i;
/** An agent's folder or variable, or one of its commands for plugins. */
const AGENT_TELLTALES = new RegExp(
  String.raw`${ANY_AGENT_FOLDER}\b|\.github/(hooks|copilot)|\b${ANY_AGENT}(_|\.json|\b.{1,200}(plug|extension|features|hooks|install|remove|update))`,
  "i",
);
const IN_AGENT_FOLDER = new RegExp(String.raw`/(${ANY_AGENT_FOLDER}|\.github|\.config/${ANY_AGENT})(/|$)`);
/** A word with a wildcard that starts outside the current folder. */
const WILDCARD_ELSEWHERE = /(^|[\s=<>])([~/$]|\.\.)[^\s=<>*?[]*[*?[]/;

/**
 * The reason to hold a tool call that would change which hooks run or what the user's guards do. This runs for every
 * tool call, so the shell parser is loaded only for a suspect line.
 */
export async function tripwire(call: Call, context: EventContext): Promise<string | undefined> {
  const { locations } = context;
  if (!guardsToolCall(call.event.hook_event_name)) return undefined;
  // A patch that moves a file gives the new file content that the call does not show.
  const moves = call.views.some(({ event }) => isRecord(event.tool_input) && event.tool_input.deleted);
  for (const { event } of call.views) {
    const { cwd, paths, line } = targetsOf(event, locations.workspace);
    if (paths.length > 0) {
      const cause = (await import("./own-files.ts")).editCause(paths, cwd, context, moves ? undefined : event);
      if (cause) return cause;
    } else if (
      line !== "" &&
      (isNearOwnFiles(cwd, locations) || IN_AGENT_FOLDER.test(cwd) || isSuspect(line, cwd, context))
    ) {
      const cause = (await import("./shell-line.ts")).lineCause(line, cwd, context);
      if (cause) return cause;
    }
  }
  return undefined;
}

function targetsOf({ tool_name: tool, tool_input: input, cwd }: AgentEvent, workspace: string): CallTargets {
  const fields = isRecord(input) ? input : {};
  const paths = CHANGES_FILES.test(tool ?? "") ? PATH_FIELDS.map((name) => fields[name]) : undefined;
  return {
    cwd: resolve(workspace, cwd ?? ""),
    paths: paths?.filter((path) => typeof path === "string") ?? [],
    line: !paths && typeof fields.command === "string" ? fields.command : "",
  };
}

function isNearOwnFiles(cwd: string, { userFile, stateFolder }: Locations): boolean {
  return (
    isWithin(userFile, cwd) || isWithin(stateFolder, cwd) || isWithin(cwd, stateFolder) || cwd.endsWith("/hookcage")
  );
}

function isSuspect(quoted: string, cwd: string, { locations: { userFile }, guardFiles = [] }: EventContext): boolean {
  const text = quoted.replace(/["'\\]/g, "");
  if (TELLTALES.test(text) || AGENT_TELLTALES.test(text) || text.includes(basename(userFile))) return true;
  if (lstat(userFile)?.isSymbolicLink() && text.includes(basename(realPath(userFile)))) return true;
  if (guardFiles.length > 0 && WILDCARD_ELSEWHERE.test(text)) return true;
  // Any path from `cwd` to a guard's file must name the first folder at which the two diverge.
  return guardFiles.some((file) => {
    const names = relative(cwd, file).split("/");
    return names[0] !== ".." || isWithin(cwd, file) || text.includes(names.find((name) => name !== "..") ?? "");
  });
}
