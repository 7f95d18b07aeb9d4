import { HookcageError } from "../../base/errors.ts";

export const PINNED_FILE_LIMIT = 2000;
export const PINNED_BYTE_LIMIT = 64 << 20;

/** Packs may have more, since an event does not read the files that their hooks leave alone. */
export const PACK_FILE_LIMIT = 50_000;
export const PACK_BYTE_LIMIT = 256 << 20;

export function tooManyPins(subject: string): HookcageError {
  return new HookcageError(
    `Cannot pin ${subject}: hooks may pin ${PINNED_FILE_LIMIT} files in all, and packs may hold ${PACK_FILE_LIMIT} more. Narrow "pin", bundle the plugin, or move other files out of the hook folders and packs.`,
  );
}
