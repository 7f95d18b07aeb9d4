import { dirname, join } from "node:path";
import * as v from "valibot";
import { HookcageError, hasCode, messageOf } from "../../base/errors.ts";
import { isRecord } from "../../base/json.ts";
import {
  listFolder,
  lstat,
  makePrivateFolder,
  nodeFs,
  readRegularFile,
  rename,
  tryReadText,
  unlink,
  writeAtomically,
} from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { Pack } from "../config/handler.ts";
import type { Locations } from "../workspace/locations.ts";
import { ApprovedCode } from "./approved-code.ts";
import { keepCopies, readCopy } from "./copies.ts";
import { approvalName, tag, trustFolderOf } from "./folder.ts";
import type { Manifest } from "./manifest.ts";
import { digestOf, ManifestSchema } from "./manifest.ts";
import type { PinReader } from "./pin-reader.ts";
import { withoutPinTree, withPinTree } from "./pin-tree.ts";
import type { Snapshot } from "./snapshot.ts";

const FORMAT_VERSION = 1;
const REVISION = 2;
const LARGEST_APPROVAL = 64 << 20;

const StoredApprovalSchema = v.object({
  version: v.literal(FORMAT_VERSION),
  /** Missing in what 0.1.0 and 0.2.0 stored, which is migrated as it is read. */
  revision: v.optional(v.literal(REVISION)),
  repository: v.string(),
  digest: v.string(),
  approvedAt: v.string(),
  /** The hook file as approved, whose hooks keep running when it changes. */
  text: v.nullable(v.string()),
  packs: v.optional(v.custom<readonly Pack[]>(Array.isArray)),
  manifest: ManifestSchema,
  /** For a manifest with a tree, whose digest takes all the tree to compute: a checksum of what is stored here. */
  seal: v.optional(v.string()),
});

export type StoredApproval = v.InferOutput<typeof StoredApprovalSchema>;

/** An approval as its file's name describes it, which is enough to pick the few worth reading. */
export interface ApprovalEntry {
  readonly name: string;
  readonly digest: string;
  /** Whether the approval came from the organisation's list, and no person has reviewed it here. */
  readonly isOrganisations: boolean;
  readonly isFor: (contentSha256: string | null) => boolean;
}

/** The trust store cannot be read. This must never be treated as an empty store. */
export class TrustStoreError extends HookcageError {}

/**
 * One repository's approvals: a folder with a file for each, so that there is no shared database to lock, and the
 * cost of an event does not depend on how many other repositories are trusted.
 */
export class TrustStore {
  readonly folder: string;
  readonly #locations: Locations;

  /** With `leavesTrees`, an approval that is read keeps its `PinTree` unread. */
  constructor(
    locations: Locations,
    private readonly leavesTrees = false,
  ) {
    this.#locations = locations;
    this.folder = trustFolderOf(locations);
  }

  entries(file: string): ApprovalEntry[] {
    const names = this.#names();
    return names
      .filter((name) => name.startsWith(`${tag(file)}-`) && name.endsWith(".json"))
      .map((name) => {
        const [, content, digest = ""] = name.slice(0, -".json".length).split("-");
        return {
          name,
          digest,
          isOrganisations: names.includes(`organisation-${digest}`),
          isFor: (hash) => tag(hash) === content,
        };
      });
  }

  read({ name, digest }: ApprovalEntry): StoredApproval {
    const path = join(this.folder, name);
    let stored: unknown;
    try {
      stored = JSON.parse(readRegularFile(path, LARGEST_APPROVAL)?.bytes.toString() ?? "");
      if (isRecord(stored) && stored.version === FORMAT_VERSION && stored.revision === undefined) {
        const { migrateApproval }: typeof import("./migrations.ts") = require("./migrations.ts");
        stored = migrateApproval(stored);
      }
    } catch (error) {
      throw new TrustStoreError(`${path} is damaged (${messageOf(error)})`);
    }
    if (v.is(v.object({ version: v.pipe(v.number(), v.gtValue(FORMAT_VERSION)) }), stored)) {
      throw new TrustStoreError(`${path} was written by a newer hookcage`);
    }
    const { success, output } = v.safeParse(StoredApprovalSchema, stored);
    const isSound =
      success &&
      output.repository === this.#locations.repository &&
      (output.manifest.tree ? output.seal === sealOf(output.manifest, digest) : digestOf(output.manifest) === digest);
    if (!isSound) throw new TrustStoreError(`${path} is damaged`);
    try {
      return this.leavesTrees ? output : { ...output, manifest: withoutPinTree(output.manifest, this.#locations) };
    } catch (error) {
      throw new TrustStoreError(`${path} is damaged (${messageOf(error)})`);
    }
  }

  readIfSound(entry: ApprovalEntry): StoredApproval | undefined {
    try {
      return this.read(entry);
    } catch (error) {
      if (error instanceof TrustStoreError) return undefined;
      throw error;
    }
  }

  /** A pinned file's text as it was approved, if a copy was kept. */
  copyOf(contentSha256: string): string | undefined {
    return readCopy(contentSha256, this.#locations)?.toString();
  }

  /** The digest of the version of a hook file that was last approved, or seen trusted, in a checkout. */
  lastApproved(file: string, checkout: string): string | undefined {
    return tryReadText(this.#lastApprovedPath(file, checkout));
  }

  /** Makes `approval` this checkout's last approved version. An event goes on even if the store cannot be written. */
  tryRemember(approval: StoredApproval): void {
    try {
      this.#remember(approval);
    } catch {
      // The next event tries again.
    }
  }

  approvalOf({ source: { text, packs }, manifest, digest }: Snapshot): StoredApproval {
    const { repository } = this.#locations;
    return {
      version: FORMAT_VERSION,
      revision: REVISION,
      repository,
      digest,
      approvedAt: new Date().toISOString(),
      text,
      packs,
      manifest,
    };
  }

  /** @throws HookcageError when the snapshot is unapprovable. */
  approve(snapshot: Snapshot): void {
    this.#keep(snapshot);
    unlink(join(this.folder, `organisation-${snapshot.digest}`));
  }

  /** Gives whether the approval was stored. If not, the next event tries again. */
  tryApproveForOrganisation(snapshot: Snapshot): boolean {
    try {
      makePrivateFolder(this.folder);
      writeAtomically(join(this.folder, `organisation-${snapshot.digest}`), "");
      this.#keep(snapshot);
      return true;
    } catch {
      return false;
    }
  }

  #keep(snapshot: Snapshot): void {
    const { manifest, digest, reader, unapprovable } = snapshot;
    if (unapprovable.length > 0) throw new HookcageError(unapprovable.join("\n"));
    makePrivateFolder(this.folder);
    // The copies come first, so that an approval never exists without them.
    const copies = new Map<string, Buffer>();
    for (const { path, sha256: hash } of manifest.pins) {
      const { bytes } = reader.read(path);
      if (hash && bytes) copies.set(hash, bytes);
    }
    const stored = withPinTree(manifest, copies);
    keepCopies(copies, this.#locations);
    const approval = { ...this.approvalOf(snapshot), manifest: stored, seal: stored.tree && sealOf(stored, digest) };
    const name = approvalName(manifest.file, manifest.sha256, digest);
    writeAtomically(join(this.folder, name), `${JSON.stringify(approval)}\n`);
    this.#remember(approval);
    this.#dropSuperseded(manifest, reader);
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

  /** Drops matching approvals of 0.1.0: they may pin fewer files, and would still match after an edit to the others. */
  #dropSuperseded({ file, sha256: content }: Manifest, reader: PinReader): void {
    for (const entry of this.entries(file)) {
      const manifest = entry.isFor(content) ? this.readIfSound(entry)?.manifest : undefined;
      if (!manifest?.isFromFirstRelease) continue;
      const matches = new ApprovedCode(manifest, this.#locations, reader).changesToReview().length === 0;
      if (matches) nodeFs().rmSync(join(this.folder, entry.name), { force: true });
    }
  }

  #remember({ manifest, digest }: StoredApproval): void {
    writeAtomically(this.#lastApprovedPath(manifest.file, this.#locations.workspace), digest);
  }

  #lastApprovedPath(file: string, checkout: string): string {
    return join(this.folder, `last-${tag(file)}-${tag(checkout)}`);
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

function sealOf(manifest: Manifest, digest: string): string {
  return sha256(`${digestOf(manifest)} ${manifest.tree} ${digest}`);
}
