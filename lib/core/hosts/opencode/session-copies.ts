// A part of the connector, which runs inside OpenCode.

import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import type { SessionPart } from "./plugin-api.ts";

/** OpenCode keeps all sessions in one database, together with its logins. So hooks get a temporary copy of theirs. */
export class SessionCopies {
  #folder: string | undefined;

  pathOf(session: string): string | undefined {
    return this.#folder && `${this.#folder}/${session}.jsonl`;
  }

  /** Skips a part that is still growing, since OpenCode reports it again each time. */
  add(session: string, part: SessionPart): void {
    if (!part.text && !part.tokens && !/completed|error/.test(part.state?.status ?? "")) return;
    try {
      this.#folder ??= mkdtempSync(`${tmpdir()}/hookcage-opencode-`);
      appendFileSync(this.pathOf(session) ?? "", `${JSON.stringify(part)}\n`);
    } catch {
      // A full disk must not end the session.
    }
  }

  remove(): void {
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }
}
