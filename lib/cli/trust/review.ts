import { HookcageError, messageOf } from "../../base/errors.ts";
import type { Redirect, Review, ReviewedFile, SourceState } from "../../client/review.ts";
import { type HookEntry, labelOf } from "../../core/config/handler.ts";
import { resolveHook } from "../../core/config/resolved-hook.ts";
import { DEFAULT_SETTINGS } from "../../core/config/settings.ts";
import type { Source } from "../../core/config/source.ts";
import { assessTrust, type Trust } from "../../core/trust/assess.ts";
import { approvedElsewhere, clonesThatApproved } from "../../core/trust/known-packs.ts";
import type { Manifest, Pin } from "../../core/trust/manifest.ts";
import { pinKey, pinsOf } from "../../core/trust/manifest.ts";
import type { Snapshot } from "../../core/trust/snapshot.ts";
import { TrustStore } from "../../core/trust/store.ts";
import { reviewPackages } from "./packages.ts";
import { usesIn } from "./uses.ts";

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
export function reviewOf(snapshot: Snapshot): Review {
  const { source, locations, manifest, digest, reader, unpinned, unapprovable } = snapshot;
  const store = new TrustStore(locations);
  const trust = assessTrust(source, locations);
  const earlier = "approval" in trust && trust.approval.digest !== digest ? trust.approval : undefined;
  const approved = trust.state === "trusted" && !earlier && !trust.approval.manifest.isFromFirstRelease;
  const earlierPins = new Map(earlier?.manifest.pins.map((pin) => [pin.path, pin]));
  const textBefore = ({ sha256 }: Pin): string | undefined => (sha256 === null ? undefined : store.copyOf(sha256));
  const textNow = ({ path }: Pin): string | undefined => reader.read(path).bytes?.toString();

  const current = new Set(manifest.pins.map(({ path }) => path));
  const { filesOf, useOf } = usesIn(snapshot, current);
  const files = manifest.pins.map((pin): ReviewedFile => {
    const { bytes } = reader.read(pin.path);
    const before = earlierPins.get(pin.path);
    const same = before?.sha256 === pin.sha256 && before.executable === pin.executable && before.target === pin.target;
    return {
      ...pin,
      size: bytes?.length ?? 0,
      text: bytes?.toString() ?? null,
      change: approved || same ? "unchanged" : before ? "changed" : "new",
      use: useOf(pin.path),
      previous: before && !same ? { ...before, text: textBefore(before) ?? null } : null,
    };
  });
  const redirects = earlier ? redirectsSince(earlier.manifest, manifest) : [];
  const disturbed = new Set([...(trust.state === "changed" ? trust.changed : []), ...redirects.map(({ to }) => to)]);
  const now = { pins: manifest.pins, textOf: textNow };
  const before = approved ? now : { pins: [...earlierPins.values()], textOf: textBefore };
  return {
    path: source.path,
    repository: locations.repository,
    state: stateOf(source, trust),
    approved,
    approvedIn: source.root || source.text === null ? [] : clonesThatApproved(snapshot),
    digest,
    text: source.text,
    previous: earlier
      ? { digest: earlier.digest, approvedAt: earlier.approvedAt, text: earlier.text, packs: earlier.packs }
      : null,
    required: source.file.declared.required === true,
    packs: (source.packs ?? []).map((pack) => ({
      name: pack.name,
      folder: pack.folder,
      approvedIn: approvedElsewhere(pack, snapshot),
    })),
    hooks: source.file.hooks.map((hook) => ({
      ...hook,
      label: labelOf(hook.handler),
      files: filesOf(hook.handler),
      unpinned: [...(unpinned.get(pinKey(hook.handler)) ?? []), ...takenFromDisk(hook, snapshot)],
    })),
    problems: source.file.problems.map(({ line, column, message }) => ({ line, column, message })),
    files,
    dropped: [...earlierPins.keys()].filter((path) => !current.has(path)),
    // A pack contains the hooks themselves, so show its files in full even when it is installed as a package.
    packages: reviewPackages(now, before, disturbed).filter(({ name, folder }) =>
      (source.packs ?? []).every((pack) => pack.folder !== folder && pack.name !== name),
    ),
    redirects,
    agentHandlers: source.file.agentHandlers ?? [],
    mods: source.file.mods ?? [],
    unapprovable,
  };
}

/** The imports whose target has changed. An approval covers targets, which can change while no pinned file does. */
function redirectsSince(earlier: Manifest, { modules }: Manifest): Redirect[] {
  const targets = new Map(earlier.modules.map(({ path, imports }) => [path, new Map(imports)]));
  return modules.flatMap(({ path: importer, imports }) =>
    imports.flatMap(([specifier, to]) => {
      const from = targets.get(importer)?.get(specifier) ?? to;
      return from === to ? [] : [{ importer, specifier, from, to }];
    }),
  );
}

/** The project files that a check imports from the disk. The digest covers them in case the check gets a grant. */
function takenFromDisk(hook: HookEntry, { source, locations, manifest }: Snapshot): string[] {
  const { role } = resolveHook(hook, source, { locations, settings: DEFAULT_SETTINGS });
  const files = role === "check" ? (pinsOf(hook.handler, manifest).imported?.files ?? []) : [];
  return files.map((path) => `${path} (a check takes the project's code from the disk)`);
}
