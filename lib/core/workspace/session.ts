import { join, resolve } from "node:path";
import * as v from "valibot";
import { recallJson } from "../../base/json.ts";
import type { Environment } from "../../base/system/environment.ts";
import { realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { statePath } from "../state/layout.ts";
import { type Locations, locateUserFiles } from "./locations.ts";
import { lateNoticesOf } from "./mailbox.ts";
import { SessionFiles } from "./session-files.ts";
import { findProject, repositoryOf } from "./workspace.ts";

const DAY_MS = 86_400_000;

const SessionStateSchema = v.object({
  workspace: v.string(),
  repository: v.string(),
  seenAt: v.number(),
  /** For each repository hook file, the approved version last in force. */
  versions: v.record(v.string(), v.object({ sha256: v.nullable(v.string()), digest: v.string() })),
});
type SessionState = v.InferOutput<typeof SessionStateSchema>;
export type Version = SessionState["versions"][string];

export interface SessionStart {
  readonly id: string | undefined;
  /** Where the host says the agent was started. */
  readonly projectFolder: string | undefined;
  /** The event's folder, which stands in for `projectFolder` when there is none. */
  readonly cwd: string;
  readonly environment: Environment;
  /** Reads the stored session, but never writes to it. */
  readonly readOnly?: boolean;
}

/** One agent session: its workspace, which nothing the agent does can move, and the hooks last trusted there. */
export class Session {
  readonly locations: Locations;
  /** The session's private files, which are removed a week after its last event. */
  readonly files: SessionFiles;
  /** Whether this is the session's first event. */
  readonly isNew: boolean;
  readonly #isNamed: boolean;
  #memory: SessionState;

  constructor({ id, projectFolder, cwd, environment, readOnly }: SessionStart) {
    const start = realPath(resolve(projectFolder ?? cwd));
    const user = locateUserFiles(start, environment);
    const sessions = statePath(user.stateFolder, "sessions");
    const filesFor = (project = ""): SessionFiles =>
      new SessionFiles(join(sessions, sha256(`${id ?? ""}\0${project}`).slice(0, 24)), readOnly);
    this.#isNamed = Boolean(id);
    this.files = filesFor(projectFolder);
    let stored = recall(this.files);
    if (stored && projectFolder === undefined && !(id && isWithin(start, stored.workspace))) {
      // No host named the project, so trust `cwd`. Another project gets a separate session, and this one is unchanged.
      const other = findProject(start) ?? (id ? undefined : start);
      if (other !== undefined) {
        this.files = filesFor(other);
        stored = recall(this.files);
      }
    }

    const workspace = stored?.workspace ?? findProject(start) ?? start;
    this.#memory = stored ?? { workspace, repository: repositoryOf(workspace), seenAt: 0, versions: {} };
    if (this.#memory.seenAt < Date.now() - DAY_MS) this.#remember({ seenAt: Date.now() });
    this.isNew = !stored;
    this.locations = { ...user, workspace, repository: id ? this.#memory.repository : repositoryOf(workspace) };
  }

  versionOf(file: string): Version | undefined {
    return this.#memory.versions[file];
  }

  rememberVersion(file: string, version: Version): void {
    this.#remember({ versions: { ...this.#memory.versions, [file]: version } });
  }

  /** Whether `topic` is new to the user. Always true without a session id, as sessions cannot be told apart. */
  firstTime(topic: string): boolean {
    return !this.#isNamed || this.files.isFirst(topic);
  }

  /** Whether there may be something to tell the user, whatever the event. */
  hasNotices(): boolean {
    return this.isNew || this.locations.notices.length > 0 || !lateNoticesOf(this.locations).isEmpty();
  }

  /** Keeps notices for the workspace's next event. */
  leaveNotices(notices: readonly string[]): void {
    lateNoticesOf(this.locations).leave(notices);
  }

  takeLateNotices(): string[] {
    return this.files.readOnly ? [] : lateNoticesOf(this.locations).take();
  }

  #remember(change: Partial<SessionState>): void {
    this.#memory = { ...this.#memory, ...change };
    this.files.write("session.json", JSON.stringify(this.#memory));
  }
}

/** The stored session. `undefined` if it is missing or damaged, and the session then starts afresh. */
function recall(files: SessionFiles): SessionState | undefined {
  const stored = recallJson(files.read("session.json"));
  return v.is(SessionStateSchema, stored) ? stored : undefined;
}
