import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { defineHook, expandPath } from "hookcage";
import * as v from "valibot";

const Options = v.strictObject({
  file: v.optional(v.pipe(v.string(), v.nonEmpty("must not be empty"))),
  fields: v.optional(v.array(v.string())),
});

export default defineHook("*", Options, (event, { options: { file, fields }, workspace, home }) => {
  const path = expandPath(file ?? join(process.env.HOOKCAGE_STATE_DIR ?? ".", "journal.jsonl"), workspace, home);
  // By default leave out `host`, the agent's original event, which repeats the other fields.
  const isWanted = (name: string): boolean => name === "hook_event_name" || (fields?.includes(name) ?? name !== "host");
  const kept = Object.entries(event).filter(([name]) => isWanted(name));
  const line = JSON.stringify({ time: new Date().toISOString(), ...Object.fromEntries(kept) });
  try {
    // One write to a file opened for appending, so that lines from parallel calls never mix.
    appendFileSync(path, `${line}\n`, { mode: 0o600 });
  } catch (error) {
    if (!file || !/^(EACCES|EROFS|ENOENT)$/.test(Object(error).code)) throw error;
    throw new Error(`Cannot append to ${file}. Add "sandbox": { "write": [${JSON.stringify(file)}] } to the hook.`);
  }
});
