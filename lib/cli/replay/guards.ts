import { HookcageError } from "../../base/errors.ts";
import { isGuard } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Settings } from "../../core/config/settings.ts";
import type { Source } from "../../core/config/source.ts";
import { fileUnder } from "../../core/engine/assess-file.ts";
import type { PlannedFile, PlannedHook } from "../../core/engine/planned.ts";
import { plain } from "../../core/hosts/plain/adapter.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import { isDeclined } from "../../core/trust/declined.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { fileToTest } from "../test/tested-file.ts";

/** These built-ins decide nothing, and only report a call as if it were happening now. */
const REPORTERS = ["notify", "journal"];

export interface Guards {
  readonly working: readonly PlannedFile[];
  readonly unapproved: readonly Source[];
  /** Missing when the working copy is what was approved. */
  readonly approved?: readonly PlannedFile[];
}

/** @throws HookcageError when a file or a guard is malformed, since it would hold every call that it was meant for. */
export function guardsToReplay(sources: readonly Source[], settings: Settings, locations: Locations): Guards {
  const files = sources
    .filter(({ runByAgent }) => !runByAgent)
    .map((source) => {
      const trust = SCOPES[source.scope].needsApproval ? assessTrust(source, locations) : undefined;
      const approved =
        trust && trust.state !== "trusted" ? fileUnder(trust, source, { settings, locations }, plain) : undefined;
      // Only the repository's own hook files are a working copy. Other people's code sees past sessions once approved.
      if (approved && (source.root || source.takenOver || isDeclined(source, locations)))
        return { working: guardsOf(approved) };
      const bad = source.file.problems.find(({ holds }) => holds);
      const fault = source.error?.message ?? (bad && `${bad.path ?? source.path}:${bad.line}: ${bad.message}`);
      if (fault) throw new HookcageError(fault, { run: "hookcage check" });
      const working = source.file.hooks.some(isGuard)
        ? fileToTest(source, settings, locations, { allDrafts: true })
        : { source, hooks: [] };
      return { working: guardsOf(working), approved: approved && guardsOf(approved) };
    });
  const differs = files.some(({ working, approved }) => approved && working.hooks.length + approved.hooks.length > 0);
  return {
    working: files.map(({ working }) => working),
    unapproved: files.flatMap(({ approved }) => approved?.source ?? []),
    approved: differs ? files.map(({ working, approved }) => approved ?? working) : undefined,
  };
}

function guardsOf({ source, hooks }: PlannedFile): PlannedFile {
  const takesPart = ({ hook, action }: PlannedHook): boolean => {
    const { handler, event, off } = hook;
    const reports = handler.type === "plugin" && REPORTERS.includes(handler.name ?? "");
    return action === "run" && event === "PreToolUse" && isGuard(hook) && !off && handler.enabled !== false && !reports;
  };
  return { source, hooks: hooks.filter(takesPart).map(harmless) };
}

/** Keeps only the grants to read, and confines a hook even if it usually runs with the sandbox off. */
function harmless({ hook, ...planned }: PlannedHook): PlannedHook {
  const { read, env } = hook.grants;
  const { backend } = hook.sandbox;
  return {
    ...planned,
    hook: {
      ...hook,
      grants: { read, env, write: [], network: false, git: "read", envFile: false },
      workspaceAccess: hook.workspaceAccess === "none" ? "none" : "read",
      sandbox: { ...hook.sandbox, backend: backend === "off" ? "auto" : backend },
    },
  };
}
