import { isRecord } from "../../base/json.ts";
import { parseObject } from "../event/exact-json.ts";

/** Folders that a package manager fills. Matched by name, so that a fresh clone without them is judged the same. */
const INSTALLED = /(^|\/)(node_modules|\.?venv[^/]*|\.?env\/bin|\.[tn]ox|\.pixi|\.direnv|vendor\/(bin|bundle))\//;

/** Whether a path, relative to the workspace, is part of an installed tool. */
export function isInstalled(path: string): boolean {
  return INSTALLED.test(path);
}

/** The `package.json` of the package in `node_modules` that holds `path`. */
export function packageFileOf(path: string): string | undefined {
  const folder = /^.*\/node_modules\/(@[^/]+\/)?[^/]+\//.exec(path)?.[0];
  return folder && `${folder}package.json`;
}

/** Whether a `package.json` text lists the package of `specifier` as an optional dependency. */
export function declaresOptional(packageText: string, specifier: string): boolean {
  const name = /^(@[^/]+\/)?[^/]*/.exec(specifier)?.[0] ?? specifier;
  const { optionalDependencies, peerDependenciesMeta } = parseObject(packageText) ?? {};
  return [optionalDependencies, peerDependenciesMeta].some((list) => isRecord(list) && Object.hasOwn(list, name));
}
