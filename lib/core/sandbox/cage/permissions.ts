import { dirname, relative, resolve } from "node:path";
import { anchored } from "../../../base/shell/pathnames.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { tracer } from "../../../base/system/trace.ts";
import { isWritableGitData } from "./git-data.ts";
import type { Access, PathRule, Policy } from "./policy.ts";
import { accessAt, containsCheckout, indexRules, isInCheckout, isScratch } from "./policy.ts";
import { isPattern, namesGrant } from "./write-patterns.ts";

/** The paths that stay unchanged in a writable workspace. See policy/protection/protected-paths.ts for each method. */
export interface ProtectedNames {
  covers(path: string, dataFolder?: string): boolean;
  leadsTo(path: string): boolean;
  isDataFolder(path: string): boolean;
  isPackageFolder(path: string): boolean;
}

/** Says which real paths one run may change. It judges paths by name, and changes nothing. */
export class Permissions {
  readonly #rules: ReadonlyMap<string, PathRule>;
  readonly #protected: ProtectedNames | undefined;
  #dataFolders: readonly string[] | undefined;

  constructor(
    private readonly policy: Policy,
    readonly names: ProtectedNames,
  ) {
    this.#rules = indexRules(policy.rules);
    this.#protected = policy.workspaceAccess === "full" ? undefined : names;
  }

  /** The access that the grants give, before protected paths and `"git": "write"` are taken into account. */
  granted(path: string): Access {
    return this.isCreatable(path) ? "write" : accessAt(this.#rules, path);
  }

  accessTo(path: string): Access {
    if (this.#isGitData(path)) return "write";
    const granted = this.granted(path);
    return granted === "write" && this.isProtected(path) ? "read" : granted;
  }

  /** Whether a path's content, mode or times may change. */
  mayChange(path: string): boolean {
    return this.accessTo(path) === "write";
  }

  /** Whether a path may be created or removed, which also changes its parent folder. */
  mayChangeEntry(path: string): boolean {
    return (this.#isInWritable(path) || this.isCreatable(path) || this.#isGitData(path)) && this.mayChange(path);
  }

  mayMakeFolder(path: string): boolean {
    return this.leadsToCreatable(path) || ((this.#isInWritable(path) || this.#isGitData(path)) && this.mayChange(path));
  }

  /** Whether a link or a whole folder may be put at or taken from a path. Either changes every path beneath it. */
  mayReplace(path: string): boolean {
    return this.#isInWritable(path) && this.mayChange(path) && !this.#isGitData(path) && !this.leadsToFixedPath(path);
  }

  /**
   * Whether a link with this content may be put at `path`. A link in the workspace must not lead to or above a writable
   * place with less protection: the hook could create a protected name there, and so have it appear in the workspace.
   */
  mayContainLink(path: string, content: string): boolean {
    if (!this.mayReplace(path)) return false;
    if (this.zoneOf(path) !== "workspace") return true;
    if (turnsBack(content)) return false;
    const { path: end, links } = tracer()(anchored(content, dirname(path)));
    const isAboveLooser =
      !isInCheckout(end, this.policy) &&
      this.policy.rules.some((rule) => rule.access === "write" && isWithin(rule.path, end));
    const steps = [end, resolve(dirname(path), content), ...links.map((link) => link.path)];
    const { pluginData } = this.policy;
    if (pluginData && steps.some((step) => isWithin(pluginData, step))) return false;
    return !isAboveLooser && steps.every((step) => this.granted(step) !== "write" || this.zoneOf(step) === "workspace");
  }

  /** The content for a new link. In the workspace, content such as `a/../b` becomes the direct path to its target. */
  plainContent(path: string, content: string): string {
    if (!turnsBack(content) || this.zoneOf(path) !== "workspace") return content;
    const end = tracer()(anchored(content, dirname(path))).path;
    return content.startsWith("/") ? resolve(end) : relative(dirname(path), end) || ".";
  }

  /** Whether a path is, or lies above, something that the hook may not change. */
  leadsToFixedPath(path: string): boolean {
    if (this.policy.rules.some((rule) => rule.access !== "write" && isWithin(rule.path, path))) return true;
    if (containsCheckout(path, this.policy)) return true;
    return this.#guarding(path)?.leadsTo(path) ?? false;
  }

  isCreatable(path: string): boolean {
    return this.policy.creatablePaths.some((grant) => namesGrant(path, grant));
  }

  /** Whether a path is a creatable grant, or a folder on the way to one. */
  leadsToCreatable(path: string): boolean {
    return this.policy.creatablePaths.some((grant) => isWithin(grant, path) && this.mayChange(grant));
  }

  /** Whether a path is in a creatable grant whose parent is closed, so that no kernel rule may cover reading it. */
  lacksKernelRule(path: string): boolean {
    const grant = this.policy.creatablePaths.find((late) => isWithin(path, late) || namesGrant(path, late));
    return grant !== undefined && this.granted(dirname(grant)) === "none" && this.granted(path) === "write";
  }

  isProtected(path: string): boolean {
    const names = this.#guarding(path);
    if (!names?.covers(path)) return false;
    if (this.policy.writeGrants.some((grant) => isPattern(grant) && namesGrant(path, grant)))
      return !names.isDataFolder(path);
    this.#dataFolders ??= this.policy.writeGrants.filter((grant) => !isPattern(grant) && names.isDataFolder(grant));
    return !this.#dataFolders.some((folder) => isWithin(path, folder) && !names.covers(path, folder));
  }

  /** Packages have fewer protected names and "elsewhere" none, so a folder moved between zones could smuggle one in. */
  zoneOf(path: string): "workspace" | "packages" | "elsewhere" {
    const names = this.#guarding(path);
    return !names ? "elsewhere" : names.isPackageFolder(path) ? "packages" : "workspace";
  }

  #isInWritable(path: string): boolean {
    return accessAt(this.#rules, dirname(path)) === "write";
  }

  #isGitData(path: string): boolean {
    return this.policy.writesGit && isWritableGitData(path, this.policy.gitFolders);
  }

  #guarding(path: string): ProtectedNames | undefined {
    // The data folder itself stays protected, or the hook could put a link there and have its target opened next time.
    if (this.policy.pluginData && isWithin(dirname(path), this.policy.pluginData)) return undefined;
    return isInCheckout(path, this.policy) && !isScratch(path, this.policy) ? this.#protected : undefined;
  }
}

/** Whether `..` follows a name, as in `a/../b`. Making `a` a link later would change where the path leads. */
function turnsBack(content: string): boolean {
  const names = content.split("/").filter((name) => name !== "" && name !== ".");
  return names.some((name, index) => name === ".." && index > 0 && names[index - 1] !== "..");
}
