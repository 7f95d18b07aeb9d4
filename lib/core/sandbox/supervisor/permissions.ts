import { dirname } from "node:path";
import { isWithin } from "../../../base/system/paths.ts";
import type { Access, PathRule, Policy } from "../policy/policy.ts";
import { accessAt, indexRules, isScratch } from "../policy/policy.ts";
import type { ProtectedPaths } from "../protection/protected-paths.ts";

/** What the supervisor needs to know of protected paths. */
export type ProtectedNames = Pick<ProtectedPaths, "covers" | "leadsTo" | "isDataFolder" | "isPackageFolder">;

/** Says which real paths one run may change. It decides by name, and touches nothing. */
export class Permissions {
  readonly #rules: ReadonlyMap<string, PathRule>;
  readonly #protected: ProtectedNames | undefined;
  #dataFolders: readonly string[] | undefined;

  constructor(
    private readonly policy: Policy,
    protectedPaths: ProtectedNames,
  ) {
    this.#rules = indexRules(policy.rules);
    this.#protected = policy.workspaceAccess === "full" ? undefined : protectedPaths;
  }

  /** The access that the grants give, which a protected path may not have in full. */
  granted(path: string): Access {
    return accessAt(this.#rules, path);
  }

  accessTo(path: string): Access {
    const granted = this.granted(path);
    return granted === "write" && this.isProtected(path) ? "read" : granted;
  }

  /** Whether its content, mode or times may change. */
  mayChange(path: string): boolean {
    return this.accessTo(path) === "write";
  }

  /** Whether it may be created or removed, which also changes the folder around it. */
  mayChangeEntry(path: string): boolean {
    return this.granted(dirname(path)) === "write" && this.mayChange(path);
  }

  /** Whether a link or a whole folder may leave that name or take it, which changes what all names beneath it mean. */
  mayReplace(path: string): boolean {
    return this.mayChangeEntry(path) && !this.leadsToFixedPath(path);
  }

  /** Whether something beneath it may not change. */
  leadsToFixedPath(path: string): boolean {
    if (this.policy.rules.some((rule) => rule.access !== "write" && isWithin(rule.path, path))) return true;
    if (isWithin(this.policy.workspace, path)) return true;
    return this.#guarding(path)?.leadsTo(path) ?? false;
  }

  isProtected(path: string): boolean {
    const names = this.#guarding(path);
    if (!names?.covers(path)) return false;
    this.#dataFolders ??= this.policy.writeGrants.filter((grant) => names.isDataFolder(grant));
    return !this.#dataFolders.some((folder) => isWithin(path, folder) && !names.covers(path, folder));
  }

  /** Fewer names are protected in packages and none elsewhere, so a folder that crossed over could bring one along. */
  zoneOf(path: string): "workspace" | "packages" | "elsewhere" {
    const names = this.#guarding(path);
    return !names ? "elsewhere" : names.isPackageFolder(path) ? "packages" : "workspace";
  }

  #guarding(path: string): ProtectedNames | undefined {
    return isWithin(path, this.policy.workspace) && !isScratch(path, this.policy) ? this.#protected : undefined;
  }
}
