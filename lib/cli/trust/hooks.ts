import type { Review, ReviewedHook } from "../../client/review.ts";
import { entryKey, type HookEntry } from "../../core/config/handler.ts";
import type { Source } from "../../core/config/source.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import { approvedFile } from "../../core/trust/assess.ts";
import { pinKey } from "../../core/trust/manifest.ts";
import { type OpenWorkspace, requestFor } from "../common/workspace.ts";
import { type Grant, grantsAskedBy } from "./grants.ts";

export interface NumberedHook extends ReviewedHook {
  readonly number: number;
  readonly request: SandboxRequest;
  /** What differs from the last approval: its entry in the hook file, or only a file that it loads. */
  readonly change: "entry" | "code" | "none";
  /** A grant is new unless the same command or plugin had it, on the same event, at the last approval. */
  readonly grants: readonly (Grant & { readonly isNew: boolean })[];
}

export interface ComparedHooks {
  /** In order of their events. */
  readonly hooks: readonly NumberedHook[];
  /** The hooks of the last approval that are gone, not counting hooks that were only edited. */
  readonly removed: readonly HookEntry[];
}

export function compareHooks(review: Review, workspace: OpenWorkspace): ComparedHooks {
  const { path, previous, files, redirects } = review;
  const source = workspace.sources.find((each) => each.path === path) as Source;
  const before = previous ? approvedFile(previous, source).hooks : [];
  const entriesBefore = new Set(before.map(entryKey));
  const grantsBefore = new Set(
    before.flatMap((hook) => grantsAskedBy(requestFor(hook, source, workspace)).map((grant) => grantKey(hook, grant))),
  );
  const changedFiles = new Set([
    ...files.filter(({ change }) => change !== "unchanged").map((file) => file.path),
    ...redirects.map(({ importer }) => importer),
  ]);

  const byEvent = [...Map.groupBy(review.hooks, ({ event }) => event).values()].flat();
  const hooks = byEvent.map((hook, index): NumberedHook => {
    const request = requestFor(hook, source, workspace);
    const code = hook.files.some((file) => changedFiles.has(file)) ? "code" : "none";
    return {
      ...hook,
      number: index + 1,
      request,
      change: entriesBefore.has(entryKey(hook)) ? code : "entry",
      grants: grantsAskedBy(request).map((grant) => ({ ...grant, isNew: !grantsBefore.has(grantKey(hook, grant)) })),
    };
  });
  const entries = new Set(hooks.map(entryKey));
  const edited = new Set(hooks.filter(({ change }) => change === "entry").map(programKey));
  return { hooks, removed: before.filter((hook) => !entries.has(entryKey(hook)) && !edited.has(programKey(hook))) };
}

function programKey({ event, handler }: HookEntry): string {
  return JSON.stringify([event, pinKey(handler)]);
}

function grantKey(hook: HookEntry, { kind, target }: Grant): string {
  return JSON.stringify([programKey(hook), kind, target]);
}
