// On disk, a value is the plain JSON file NAME.json in one of the plugin's two stores.

import { join } from "node:path";
import type { GenericSchema } from "valibot";
import { messageOf } from "../../base/errors.ts";
import { recallJson } from "../../base/json.ts";
import { close, flock, open } from "../../base/system/descriptor.ts";
import { lstat, readRegularFile, rename, unlink, writeAtomically } from "../../base/system/files.ts";
import { EINTR, LOCK_EX, O_CREAT, O_WRONLY } from "../../base/system/kernel.ts";
import { checked } from "../../base/system/syscall.ts";
import { STORE_VARIABLES, type Stores } from "../state/layout.ts";
import type { State } from "./state.ts";
import { fitted, losslessJson } from "./state-type.ts";

const LARGEST_VALUE = 1 << 20;

let isUpdating = false;

export function storedValue(span: keyof Stores, name: string, ...type: unknown[]): State<unknown> {
  if (typeof name !== "string" || !/^[\w-]{1,64}$/.test(name))
    throw new TypeError(`${span}State takes a name of up to 64 letters, digits, - and _, then an initial value`);
  const schema = type.length > 1 ? (type[0] as GenericSchema) : undefined;
  const explained = <Result>(action: string, act: () => Result): Result => {
    try {
      return act();
    } catch (error) {
      throw new Error(`Cannot ${action} the ${span} state "${name}": ${messageOf(error)}`);
    }
  };
  const initial = explained("define", () => losslessJson(type.at(-1)));
  const fit = (text: string | undefined): unknown => {
    const value = recallJson(text);
    return value === undefined ? undefined : fitted(value, schema, JSON.parse(initial));
  };
  /** What is stored must read back the same, or the next event would silently start afresh. */
  const storable = (text: string): string => {
    const size = Buffer.byteLength(text);
    if (size > LARGEST_VALUE) throw new RangeError(`its value has ${size} bytes; the limit is ${LARGEST_VALUE}`);
    if (Bun.deepEquals(fit(text), JSON.parse(text))) return text;
    throw new TypeError(`${text.slice(0, 200)} does not fit ${schema ? "its schema" : `its initial value ${initial}`}`);
  };
  explained("define", () => storable(initial));

  const pathOf = (extension: string): string => {
    const folder = process.env[STORE_VARIABLES[span]];
    if (!folder) throw new Error(`only a plugin that hookcage runs, and whose code names ${span}State, has a store`);
    return join(folder, name + extension);
  };
  const read = (): unknown =>
    explained("read", () => fit(readRegularFile(pathOf(".json"), LARGEST_VALUE)?.bytes.toString()));
  const orInitial = (stored: unknown): unknown => (stored === undefined ? JSON.parse(initial) : stored);

  return {
    get: () => orInitial(read()),
    update(change) {
      using _lock = explained("update", () => takeLock(pathOf(".lock")));
      const stored = read();
      const value = change(orInitial(stored));
      explained("update", () => {
        const [path, draft] = [pathOf(".json"), pathOf(".draft")];
        const text = storable(losslessJson(value));
        if (stored === undefined && lstat(path)) rename(path, pathOf(".unfit.json"));
        // Only the lock's holder writes, so the draft has a fixed name, and kills cannot pile drafts up.
        unlink(draft);
        writeAtomically(path, text, { draft, durable: span === "workspace" });
      });
      return value;
    },
  };
}

/** The kernel releases a flock when its holder dies, so a kill leaves no stale lock. */
function takeLock(path: string): Disposable {
  // Two events that each held one lock and waited for the other's would never end.
  if (isUpdating) throw new Error("another update is under way. Make one update after the other");
  const descriptor = checked(`open '${path}'`, open(path, O_WRONLY | O_CREAT));
  let result = -EINTR;
  while (result === -EINTR) result = flock(descriptor, LOCK_EX);
  checked(`lock '${path}'`, result);
  isUpdating = true;
  return {
    [Symbol.dispose]() {
      isUpdating = false;
      close(descriptor);
    },
  };
}
