import { recallJson } from "../../../base/json.ts";
import { tryReadText, writeAtomically } from "../../../base/system/files.ts";
import { sha256 } from "../../../base/system/sha256.ts";

/**
 * Records a check's edits to other hooks' code, such as a formatter's. While the disk holds exactly such an edit, the
 * check sees the disk. Otherwise its next run would format the approved version again, and fail to write the result.
 */
export class OwnEdits {
  /** `mayKeep` says whether a pinned path is another hook's. The check can neither read nor write the `record` file. */
  constructor(
    private readonly record: string,
    private readonly mayKeep: (path: string) => boolean,
  ) {}

  /** The paths that are still as an earlier run of the check left them. */
  recall(): string[] {
    const hashes = recallJson<Record<string, string>>(tryReadText(this.record)) ?? {};
    return Object.keys(hashes).filter((path) => this.mayKeep(path) && hashOfText(path) === hashes[path]);
  }

  keep(changed: Iterable<string>): void {
    const paths = [...changed].filter(this.mayKeep);
    if (paths.length === 0) return;
    try {
      const hashes = Object.fromEntries(paths.map((path) => [path, hashOfText(path)]));
      writeAtomically(this.record, JSON.stringify(hashes), { durable: false });
    } catch {
      // Without the record, the next run's write is refused, and the user is told.
    }
  }
}

function hashOfText(path: string): string | undefined {
  const text = tryReadText(path);
  return text === undefined ? undefined : sha256(text);
}
