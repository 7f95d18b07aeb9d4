// Text that waits for a later event: notices that a host would not show yet, and what async hooks have to say.

import { dirname, join } from "node:path";
import { lstat, makePrivateFolder, nodeFs, rename, tryReadText } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { statePath } from "../state/layout.ts";
import type { Locations } from "./locations.ts";

class Mailbox {
  constructor(private readonly path: string) {}

  /** Appends texts. Errors are ignored, so that a full disk loses only the texts and not the verdict. */
  leave(texts: readonly string[]): void {
    if (texts.length === 0) return;
    try {
      makePrivateFolder(dirname(this.path));
      nodeFs().writeFileSync(this.path, texts.map((text) => `${text}\0`).join(""), { flag: "a", mode: 0o600 });
    } catch {}
  }

  isEmpty(): boolean {
    return lstat(this.path) === undefined;
  }

  take(): string[] {
    if (this.isEmpty()) return [];
    // Renamed first, so that each text goes to one event and a later one starts a new file.
    const taken = `${this.path}.${process.pid}.tmp`;
    try {
      rename(this.path, taken);
    } catch {
      return [];
    }
    const text = tryReadText(taken) ?? "Async hooks said more than can be passed on. Run: hookcage log";
    nodeFs().rmSync(taken, { force: true });
    return text.split("\0").filter((each) => each !== "");
  }
}

/** Notices for the user. They are kept per workspace, because the session may end before the next event. */
export function lateNoticesOf({ stateFolder, workspace }: Locations): Mailbox {
  return new Mailbox(statePath(stateFolder, "notices", sha256(workspace).slice(0, 16)));
}

/** Context that waits for the model of one session. */
export function lateContextOf(sessionFolder: string): Mailbox {
  return new Mailbox(join(sessionFolder, "context"));
}
