import { join, resolve } from "node:path";
import * as v from "valibot";
import { close, OPEN, open } from "../system/descriptor.ts";
import type { Environment } from "../system/environment.ts";
import { inspect, makePrivateFolder, nodeFs, peekText, realPath, writeAtomically } from "../system/files.ts";
import { isWithin } from "../system/paths.ts";
import { sha256 } from "../system/sha256.ts";
import { ERRNO } from "../system/syscall.ts";
import { eclipseNotices } from "../trust/folder.ts";
import { type Locations, locateUserFiles } from "./locations.ts";
import { removeOldSessions } from "./old-sessions.ts";
import { findProject, repositoryOf } from "./workspace.ts";

const DAY_MS = 86_400_000;

const MemorySchema = v.object({
  workspace: v.string(),
  repository: v.string(),
  seenAt: v.number(),
  /** For each repository hook file, the approved version last in force. */
  versions: v.record(v.string(), v.object({ sha256: v.nullable(v.string()), digest: v.string() })),
});
type Memory = v.InferOutput<typeof MemorySchema>;
export type Version = Memory["versions"][string];

export interface SessionStart {
  readonly id: string | undefined;
  /** Where the host says the agent was started. */
  readonly projectFolder: string | undefined;
  /** The event's folder, which stands in for `projectFolder` when there is none. */
  readonly cwd: string;
  readonly environment: Environment;
  /** Recalls what is remembered, and changes none of it. */
  readonly readOnly?: boolean;
}

/**
 * What is remembered between the events of one agent session. A memory that cannot be read or written is simply
 * started afresh.
 */
export class Session {
  readonly locations: Locations;
  /** Private to this session, and removed a week after its last event. */
  readonly folder: string;
  readonly #remembers: boolean;
  readonly #readOnly: boolean;
  #memory: Memory;

  constructor({ id, projectFolder, cwd, environment, readOnly = false }: SessionStart) {
    const start = realPath(resolve(projectFolder ?? cwd));
    const user = locateUserFiles(start, environment);
    const sessions = join(user.stateFolder, "sessions");
    this.#remembers = Boolean(id) && !readOnly;
    this.#readOnly = readOnly;
    const folderFor = (project = ""): string => join(sessions, sha256(`${id ?? ""}\0${project}`).slice(0, 24));
    this.folder = folderFor(projectFolder);
    let stored = this.#recall();
    if (stored && projectFolder === undefined && !(id && isWithin(start, stored.workspace))) {
      // Without a host, the caller vouches for the folder. Another project is a session apart, and leaves this one be.
      const other = findProject(start) ?? (id ? undefined : start);
      if (other !== undefined) {
        this.folder = folderFor(other);
        stored = this.#recall();
      }
    }

    const workspace = stored?.workspace ?? findProject(start) ?? start;
    this.#memory = stored ?? { workspace, repository: repositoryOf(workspace), seenAt: 0, versions: {} };
    if (!stored && !readOnly) removeOldSessions(sessions, Date.now() - 7 * DAY_MS);
    if (this.#memory.seenAt < Date.now() - DAY_MS) this.#remember({ seenAt: Date.now() });
    const locations = { ...user, workspace, repository: this.#memory.repository };
    this.locations = stored ? locations : { ...locations, notices: [...user.notices, ...eclipseNotices(locations)] };
  }

  versionOf(file: string): Version | undefined {
    return this.#memory.versions[file];
  }

  rememberVersion(file: string, version: Version): void {
    this.#remember({ versions: { ...this.#memory.versions, [file]: version } });
  }

  /** True the first time this session is asked about `topic`, also when several events arrive at once. */
  isNews(topic: string): boolean {
    if (!this.#remembers) return true;
    const marker = open(
      join(this.folder, `told-${sha256(topic).slice(0, 24)}`),
      OPEN.write | OPEN.create | OPEN.exclusive,
    );
    if (marker >= 0) close(marker);
    return marker !== -ERRNO.EEXIST;
  }

  /** Adds one to a count and gives the total, or `undefined` when it cannot be kept. */
  count(name: string): number | undefined {
    const path = this.#counter(name);
    const total = (Number(peekText(path)) || 0) + 1;
    return this.#write(path, String(total)) ? total : undefined;
  }

  resetCount(name: string): void {
    const path = this.#counter(name);
    if (peekText(path) !== undefined) this.#write(path, "0");
  }

  /**
   * The result of a costly, pure computation, which must be plain JSON. It is kept for this session and this build of
   * hookcage, where it is as safe from hooks as the trust store is.
   */
  memo<Value>(key: string, compute: () => Value): Value {
    const name = sha256(`${key} ${inspect(process.execPath)?.mtimeMs}`);
    const path = join(this.folder, `memo-${name.slice(0, 24)}`);
    const stored = peekText(path);
    if (stored?.startsWith(name) && stored.endsWith(name)) return JSON.parse(stored.slice(name.length, -name.length));
    const value = compute();
    this.#write(path, `${name}${JSON.stringify(value)}${name}`);
    return value;
  }

  /** Whether there may be something to tell the user, whatever the event. */
  hasNotices(): boolean {
    return this.locations.notices.length > 0 || Boolean(inspect(lateNoticesFile(this.folder))?.size);
  }

  /** The notices that async hooks have left since the last event. */
  takeLateNotices(): string[] {
    const path = lateNoticesFile(this.folder);
    const text = peekText(path);
    if (!text || !this.#write(path, "")) return [];
    return text.split("\0").filter((notice) => notice !== "");
  }

  #counter(name: string): string {
    return join(this.folder, `count-${sha256(name).slice(0, 24)}`);
  }

  #recall(): Memory | undefined {
    try {
      return v.parse(MemorySchema, JSON.parse(peekText(join(this.folder, "session.json")) ?? ""));
    } catch {
      return undefined;
    }
  }

  #remember(change: Partial<Memory>): void {
    this.#memory = { ...this.#memory, ...change };
    this.#write(join(this.folder, "session.json"), JSON.stringify(this.#memory));
  }

  #write(path: string, text: string): boolean {
    if (this.#readOnly) return false;
    try {
      makePrivateFolder(this.folder);
      writeAtomically(path, text, { durable: false });
      return true;
    } catch {
      return false;
    }
  }
}

function lateNoticesFile(sessionFolder: string): string {
  return join(sessionFolder, "late-notices");
}

/** Keeps notices that have no event to travel with, for the session's next one. */
export function leaveNotices(sessionFolder: string, notices: readonly string[]): void {
  const text = notices.map((notice) => `${notice}\0`).join("");
  if (text) nodeFs().writeFileSync(lateNoticesFile(sessionFolder), text, { flag: "a", mode: 0o600 });
}
