import { resolve } from "node:path";
import { lstat, readRegularFile, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { frontmatterOf } from "../hosts/claude/frontmatter.ts";
import { recordIn } from "../hosts/claude/plugins.ts";
import { blockIn } from "../hosts/hooks-block.ts";
import type { Found } from "../hosts/protocol/places.ts";
import type { Profile } from "../hosts/protocol/profile.ts";
import { CONTENTS, filesNamedIn, withServersWrapped } from "./contents.ts";
import type { AgentFile } from "./files.ts";

/** Switches are not looked for in a file of more than 1 MiB. Only the user's own files grow that large by themselves. */
const LIMITS_MIB = { user: 16, other: 1 };
const IS_CODE = /\.(m?js|ts)$/;

/** All that `files` hold, each file once and for its first owner. Nothing outside `within` is read, if that is given. */
export function foundIn(agent: Profile, files: readonly AgentFile[], within?: string): Found[] {
  const byPath = Map.groupBy(files, ({ path }) => path);
  // A manifest can name further files, which join the map while it is being read.
  return [...readEach()].flat();

  function* readEach(): Generator<Found[]> {
    for (const [path, rows] of byPath) {
      const [file] = rows as [AgentFile];
      const source = { path, owner: file.owner, package: file.package?.name };
      const holds = [...new Set(rows.flatMap(({ holds }) => holds))];
      const fields = fieldsOf(file, within);
      if (fields === undefined) continue;
      if (typeof fields === "string") yield [{ ...source, kind: "unreadable", name: "", text: fields }];
      else if (IS_CODE.test(path)) yield [{ ...source, kind: "mod", name: "code", text: "the whole file" }];
      else {
        for (const name of file.package ? filesNamedIn(fields) : []) {
          const named = resolve(file.package?.path ?? "", name);
          if (!byPath.has(named) && lstat(named)) byPath.set(named, [{ ...file, path: named }]);
        }
        const isForServers = holds.includes("server") && /(mcp|lsp)[^/]*$/.test(path);
        // An agent that has bare hook files takes them in its packages too.
        const isBare = file.package ? agent.host.bareHookFiles : blockIn(path).length === 0;
        const read = isForServers ? withServersWrapped(fields) : isBare ? { hooks: fields } : fields;
        yield holds.flatMap((kind) =>
          CONTENTS[kind](read, agent.commandKeys ?? []).map((content) => ({ ...source, kind, ...content })),
        );
      }
    }
  }
}

/** A file's top-level fields, why they cannot be had, or `undefined` if the agent finds no file there either. */
function fieldsOf(
  { path, owner }: AgentFile,
  within: string | undefined,
): Record<string, unknown> | string | undefined {
  const real = realPath(path);
  const status = lstat(real);
  const limit = owner === "user" ? LIMITS_MIB.user : LIMITS_MIB.other;
  if (within && !isWithin(real, within)) return "it leads out of the folder";
  if (!status || status.isSymbolicLink()) return within ? "it is a link that leads nowhere" : undefined;
  if (!status.isFile()) return status.isDirectory() ? "it is a folder that cannot be searched" : "it is not a file";
  if (status.size > limit << 20) return `it is larger than ${limit} MiB`;
  let text: string;
  try {
    text = new TextDecoder().decode(readRegularFile(real, limit << 20)?.bytes);
  } catch {
    return "it cannot be opened";
  }
  try {
    if (IS_CODE.test(path) || text.trim() === "") return {};
    if (path.endsWith(".md")) return { hooks: bounded(frontmatterOf(path, text).hooks, limit << 20) };
    return recordIn((path.endsWith(".toml") ? Bun.TOML : Bun.JSONC).parse(text));
  } catch {
    // The parser's own message might quote a secret.
    return "it cannot be parsed";
  }
}

/** YAML's aliases let a small file stand for an endless one. @throws RangeError if `value` spelt out exceeds `room`. */
function bounded(value: unknown, room: number): unknown {
  let used = 0;
  JSON.stringify(value, (key, each) => {
    used += 1 + key.length + (typeof each === "string" ? each.length : 0);
    if (used > room) throw new RangeError("too large");
    return each;
  });
  return value;
}
