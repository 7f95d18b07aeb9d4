import { HookcageError } from "../../base/errors.ts";
import { perEvent } from "../../base/per-event.ts";
import { NO_HOOKS } from "./hook-file.ts";
import type { Source } from "./source.ts";
import { loadSource } from "./source.ts";

export const ORGANISATION_FILE = "/etc/hookcage/hooks.json";

/**
 * The organisation's hook file. It counts as broken if anyone but root could have written it. It is read once for each
 * event, since the audit log asks again for each record.
 */
export const organisationSource: () => Source = perEvent(load);

/** Adds the digests that the organisation has approved for everyone. */
export function withPreapprovals(source: Source): Source {
  const preapproved = organisationSource().file.declared.trust;
  return preapproved ? { ...source, preapproved } : source;
}

function load(): Source {
  // Do not use the session's cache, which the user can write.
  const source = loadSource({ scope: "org", path: ORGANISATION_FILE }, ORGANISATION_FILE);
  if (source.text === null) return source;
  const {
    changeableByOthers,
  }: typeof import("../../base/system/root-only.ts") = require("../../base/system/root-only.ts");
  const open = changeableByOthers(ORGANISATION_FILE);
  if (!open) return source;
  const error = new HookcageError(`${ORGANISATION_FILE} is not obeyed, as others than root can write ${open}`);
  return { ...source, file: NO_HOOKS, text: null, error, fix: `Let only root write ${open}.` };
}
