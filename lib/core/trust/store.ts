import { dirname, join } from "node:path";
import * as v from "valibot";
import { HookcageError, hasCode, messageOf } from "../../base/errors.ts";
import {
  listFolder,
  lstat,
  makePrivateFolder,
  nodeFs,
  readRegularFile,
  rename,
  tryReadText,
  writeAtomically,
} from "../../base/system/files.ts";
import type { Locations } from "../workspace/locations.ts";
import { approvalName, tag, trustFolderOf } from "./folder.ts";
import { digestOf, ManifestSchema } from "./manifest.ts";
import type { Snapshot } from "./snapshot.ts";

const FORMAT_VERSION = 1;
const LARGEST_APPROVAL = 64 << 20;
/** Copies serve only to show a diff at the next review. */
const LARGEST_COPY = 1 << 20;

const StoredApprovalSchema = v.object({
  version: v.literal(FORMAT_VERSION),
  repository: v.string(),
  digest: v.string(),
  approvedAt: v.string(),
  /** The hook file as approved, whose guards keep running when it changes. */
  text: v.nullable(v.string()),
  manifest: ManifestSchema,
});

export type StoredApproval = v.InferOutput<typeof StoredApprovalSchema>;

/** An approval as its file's name describes it, which is enough to pick the few worth reading. */
export interface ApprovalEntry {
  readonly name: string;
  readonly digest: string;
  readonly isFor: (contentSha256: string | null) => boolean;
}

/** The trust store cannot be read. That is never the same as an empty one. */
export class TrustStoreError extends HookcageError {}

/**
 * One repository's approvals: a folder with a file for each, so that there is no shared database to lock, and the
 * cost of an event does not depend on how many other repositories are trusted.
 */
export class TrustStore {
  readonly folder: string;
  readonly #repository: string;

  constructor(locations: Locations) {
    this.#repository = locations.repository;
    this.folder = trustFolderOf(locations);
  }

  entries(file: string): ApprovalEntry[] {
    return this.#names()
      .filter((name) => name.startsWith(`${tag(file)}-`) && name.endsWith(".json"))
      .map((name) => {
        const [, content, digest = ""] = name.slice(0, -".json".length).split("-");
        return { name, digest, isFor: (hash) => tag(hash) === content };
      });
  }

  read({ name, digest }: ApprovalEntry): StoredApproval {
    const path = join(this.folder, name);
    let stored: unknown;
    try {
      stored = JSON.parse(readRegularFile(path, LARGEST_APPROVAL)?.bytes.toString() ?? "");
    } catch (error) {
      throw new TrustStoreError(`${path} is damaged (${messageOf(error)})`);
    }
    if (v.is(v.object({ version: v.pipe(v.number(), v.gtValue(FORMAT_VERSION)) }), stored)) {
      throw new TrustStoreError(`${path} was written by a newer hookcage`);
    }
    const { success, output } = v.safeParse(StoredApprovalSchema, stored);
    if (!success || output.repository !== this.#repository || digestOf(output.manifest) !== digest) {
      throw new TrustStoreError(`${path} is damaged`);
    }
    return output;
  }

  /** A pinned file's text as it was approved, if a copy was kept. */
  copyOf(contentSha256: string): string | undefined {
    return tryReadText(join(this.folder, "files", contentSha256));
  }

  approve({ source, manifest, digest, reader }: Snapshot): void {
    makePrivateFolder(join(this.folder, "files"));
    for (const { path, sha256: hash } of manifest.pins) {
      const { bytes } = reader.read(path);
      if (hash && bytes && bytes.length <= LARGEST_COPY) {
        writeAtomically(join(this.folder, "files", hash), bytes, { durable: false });
      }
    }
    const approval: StoredApproval = {
      version: FORMAT_VERSION,
      repository: this.#repository,
      digest,
      approvedAt: new Date().toISOString(),
      text: source.text,
      manifest,
    };
    const name = approvalName(manifest.file, manifest.sha256, digest);
    writeAtomically(join(this.folder, name), `${JSON.stringify(approval)}\n`);
  }

  /** Drops every approval in one step, and gives how many there were. */
  revoke(): number {
    const aside = `${this.folder}.revoked`;
    nodeFs().rmSync(aside, { recursive: true, force: true });
    const count = this.#names().filter((name) => name.endsWith(".json")).length;
    try {
      rename(this.folder, aside);
    } catch (error) {
      if (!hasCode(error, "ENOENT")) throw error;
    }
    nodeFs().rmSync(aside, { recursive: true, force: true });
    return count;
  }

  #names(): string[] {
    try {
      const names = listFolder(this.folder).map(({ name }) => name);
      if (names.length === 0 && lstat(dirname(this.folder))?.isFile()) throw new Error("its parent is not a folder");
      return names;
    } catch (error) {
      throw new TrustStoreError(`${this.folder} cannot be listed (${messageOf(error)})`);
    }
  }
}
