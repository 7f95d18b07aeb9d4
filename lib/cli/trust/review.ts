import { HookcageError, messageOf } from "../../base/errors.ts";
import type { Review, ReviewedFile, SourceState } from "../../client/review.ts";
import { labelOf } from "../../core/config/handler.ts";
import type { Source } from "../../core/config/sources.ts";
import { assessTrust, type Trust } from "../../core/trust/assess.ts";
import { pinKey, pinsOf } from "../../core/trust/manifest.ts";
import type { Snapshot } from "../../core/trust/snapshot.ts";
import { TrustStore } from "../../core/trust/store.ts";
import type { Locations } from "../../core/workspace/locations.ts";

export function stateOf(source: Source, trust: Trust | undefined): SourceState {
  if (source.error) return "invalid";
  if (source.text === null) return trust?.state === "changed" ? "changed" : "absent";
  if (!trust) return "always";
  return trust.state === "unreadable" ? "untrusted" : trust.state;
}

/** @throws HookcageError when `source` cannot be approved as it is. */
export function requireValid(source: Source): void {
  if (!source.error) return;
  throw new HookcageError(`Cannot review the hooks: ${messageOf(source.error)}. Fix that, then run: hookcage check`);
}

/** Gathers all that a person needs in order to approve `snapshot`, or not. */
export function reviewOf({ source, manifest, digest, reader, unpinned }: Snapshot, locations: Locations): Review {
  const store = new TrustStore(locations);
  const trust = assessTrust(source, locations);
  const earlier = "approval" in trust && trust.approval.digest !== digest ? trust.approval : undefined;
  const approved = trust.state === "trusted" && !earlier && trust.approval.manifest.hookFolders !== undefined;
  const earlierPins = new Map(earlier?.manifest.pins.map((pin) => [pin.path, pin]));

  const files = manifest.pins.map((pin): ReviewedFile => {
    const { bytes } = reader.read(pin.path);
    const before = earlierPins.get(pin.path);
    const same = before?.sha256 === pin.sha256 && before.executable === pin.executable && before.target === pin.target;
    return {
      ...pin,
      size: bytes?.length ?? 0,
      text: bytes?.toString() ?? null,
      change: approved || same ? "unchanged" : before ? "changed" : "new",
      previous: before && !same ? { ...before, text: (before.sha256 && store.copyOf(before.sha256)) ?? null } : null,
    };
  });
  const current = new Set(manifest.pins.map(({ path }) => path));
  return {
    path: source.path,
    repository: locations.repository,
    state: stateOf(source, trust),
    approved,
    digest,
    text: source.text,
    previous: earlier ? { digest: earlier.digest, approvedAt: earlier.approvedAt, text: earlier.text } : null,
    hooks: source.file.hooks.map((hook) => ({
      ...hook,
      label: labelOf(hook.handler),
      files: pinsOf(hook.handler, manifest).files,
      unpinned: unpinned.get(pinKey(hook.handler)) ?? [],
    })),
    problems: source.file.problems.map(({ line, column, message }) => ({ line, column, message })),
    files,
    dropped: [...earlierPins.keys()].filter((path) => !current.has(path)),
  };
}
