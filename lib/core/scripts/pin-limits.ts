import { HookcageError } from "../../base/errors.ts";

export const PINNED_FILE_LIMIT = 2000;
export const PINNED_BYTE_LIMIT = 64 << 20;

export function tooManyPins(subject: string): HookcageError {
  return new HookcageError(
    `Cannot pin ${subject}: hooks may pin ${PINNED_FILE_LIMIT} files in all. Narrow "pin", bundle the plugin, or move other files out of the hook folders and packs.`,
  );
}
