// Some agents take each event's hooks from only one file in a folder, so that one file can hide another's hooks.

import { basename, join } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { JsoncError, parseJsonc } from "../../base/jsonc/parse.ts";
import { tryReadText } from "../../base/system/files.ts";
import { type EventNode, eventsReadByAgent } from "./hooks-block.ts";
import type { Profile } from "./protocol/profile.ts";

/** An event's hooks in the file at `path`, which the agent skips. */
export interface HiddenHooks {
  readonly path: string;
  readonly event: string;
}

/** The hidden hooks of the folder that has the hook file `path`. With `text`, as if that were the file's content. */
export function hiddenHooks({ rankedFiles = [] }: Profile, path: string, text?: string): HiddenHooks[] {
  const own = rankedFiles.findLast((name) => path.endsWith(`/${name}`));
  if (!own) return [];
  const files = rankedFiles.flatMap((name) => {
    const each = join(path.slice(0, -own.length), name);
    const content = (name === own ? text : undefined) ?? tryReadText(each);
    return content === undefined ? [] : [{ path: each, events: eventsOf(each, content) }];
  });
  const read = files.filter((file) => file === files.find((other) => basename(other.path) === basename(file.path)));
  const winner = (event: string): unknown => read.find(({ events }) => events.some(({ name }) => name === event));
  return files.flatMap((file) =>
    file.events
      .filter(({ name, groups }) => groups.length > 0 && winner(name) !== file)
      .map(({ name }) => ({ path: file.path, event: name })),
  );
}

/** @throws HookcageError when writing `text` to `path` would hide hooks that run now. */
export function requireNoneHidden(agent: Profile, path: string, text: string): void {
  const before = hiddenHooks(agent, path);
  const lost = hiddenHooks(agent, path, text).find(
    (after) => after.path !== path && !before.some((it) => Bun.deepEquals(it, after)),
  );
  if (!lost) return;
  throw new HookcageError(
    `${path} was not written, because ${agent.title} would then skip the ${lost.event} hooks in ${lost.path}. ` +
      "Move those events to the top level of the first file, or run: hookcage import",
  );
}

/** Whether the file at `path` has a list for any event, even an empty one. */
export function hasHooks(path: string): boolean {
  return eventsOf(path, tryReadText(path) ?? "").some(({ value }) => value.type === "array");
}

function eventsOf(path: string, text: string): EventNode[] {
  try {
    return eventsReadByAgent({ path, root: parseJsonc(path, text) });
  } catch (error) {
    // The agent ignores a malformed file.
    if (error instanceof JsoncError) return [];
    throw error;
  }
}
