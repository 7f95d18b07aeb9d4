import type { Hook } from "../config/handler.ts";
import { identify, isGuard } from "../config/handler.ts";
import { type HookFile, NO_HOOKS } from "../config/hook-file.ts";
import type { Scope } from "../config/scopes.ts";
import type { Source } from "../config/sources.ts";
import type { Trust } from "../trust/assess.ts";
import { type Changes, changedPaths } from "../trust/changes.ts";
import { type Manifest, pinsOf } from "../trust/manifest.ts";
import type { PinReader } from "../trust/pin-reader.ts";

/** What vouches for a repository's hook. */
export interface Warrant {
  readonly digest: string;
  readonly manifest: Manifest;
  readonly reader: PinReader;
}

/** What becomes of a hook if it matches. */
export type Standing =
  | { readonly kind: "run"; readonly warrant?: Warrant }
  | { readonly kind: "skip"; readonly cause: string }
  | { readonly kind: "hold"; readonly cause: string };

export interface Candidate {
  readonly hook: Hook;
  readonly scope: Scope;
  /** The hook file it came from. */
  readonly path: string;
  readonly standing: Standing;
}

/** The hooks that one file contributes, given how it stands with the trust store. */
export interface Contribution {
  readonly candidates: readonly Candidate[];
  /** Set when the file's guards are unknown, so that every tool call is held. */
  readonly holdsAll?: string;
  /** What the user should hear about the file's state. */
  readonly notice?: string;
}

export function contributionOf(source: Source, trust: Trust | undefined, dropsChangedHooks = false): Contribution {
  const { scope, path, error, file } = source;
  const each = (hooks: readonly Hook[], standing: (hook: Hook) => Standing): Candidate[] =>
    hooks.map((hook) => ({ hook, scope, path, standing: standing(hook) }));

  if (!trust) {
    if (!error) return { candidates: each(file.hooks, () => ({ kind: "run" })) };
    const cause = `Your hook file cannot be used: ${error.message}. Fix it, then run: hookcage check`;
    return { candidates: [], holdsAll: cause, notice: cause };
  }
  switch (trust.state) {
    case "trusted": {
      const warrant = { ...trust.approval, reader: trust.reader };
      return { candidates: each(file.hooks, () => ({ kind: "run", warrant })) };
    }
    case "untrusted": {
      if (error)
        return { candidates: [], notice: `Skipped the repository's hooks: ${error.message}. Run: hookcage check` };
      const cause = `The hooks in ${path} are not trusted, so they are skipped. To review them, run: hookcage trust`;
      const notice = file.hooks.length > 0 ? cause : undefined;
      return { candidates: each(file.hooks, () => ({ kind: "skip", cause })), notice };
    }
    case "unreadable": {
      const cause = `The trust store cannot be read: ${trust.cause}. Once you can open it, run: hookcage revoke, then: hookcage trust`;
      return {
        candidates: each(file.hooks, (hook) => ({ kind: isGuard(hook) ? "hold" : "skip", cause })),
        holdsAll: trust.fileIsApproved ? undefined : cause,
        notice: cause,
      };
    }
    case "changed": {
      const { approval, reader, changes } = trust;
      const what = describeChange(source, approval.manifest, changes);
      const cause = `${what} since the hooks were approved. To review the change, run: hookcage trust`;
      const approved = approvedFile(approval.text, source);
      const standing = (hook: Hook): Standing => {
        if (!isGuard(hook)) return { kind: "skip", cause };
        if (dropsChangedHooks || !isIntact(hook, approval.manifest, changes)) return { kind: "hold", cause };
        return { kind: "run", warrant: { ...approval, reader } };
      };
      const known = new Set(approved.hooks.map(identify));
      const added = file.hooks.filter((hook) => !known.has(identify(hook)));
      return {
        candidates: [...each(approved.hooks, standing), ...each(added, () => ({ kind: "skip", cause }))],
        notice: cause,
      };
    }
  }
}

function approvedFile(text: string | null, source: Source): HookFile {
  const { parseHookFile }: typeof import("../config/parse-hook-file.ts") = require("../config/parse-hook-file.ts");
  return text === null ? NO_HOOKS : parseHookFile(text, source);
}

function isIntact({ handler }: Hook, manifest: Manifest, changes: Changes): boolean {
  const { files, globs } = pinsOf(handler, manifest);
  return !files.some((path) => changes.files.has(path)) && !globs.some((pattern) => changes.globs.has(pattern));
}

function describeChange(source: Source, manifest: Manifest, changes: Changes): string {
  if (source.error) return `${source.error.message}. The file has changed`;
  if (source.text === null) return `${source.name} has been removed`;
  const paths = [...(source.sha256 === manifest.sha256 ? [] : [source.name]), ...changedPaths(changes)];
  const more = paths.length > 3 ? ` and ${paths.length - 3} more` : "";
  return `${paths.slice(0, 3).join(", ")}${more} ${paths.length === 1 ? "has" : "have"} changed`;
}
