// A repository's own git settings can hold a login: a token in a remote's address, or the header that CI adds.

import { join } from "node:path";
import { lstat, realPath, tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { askGit, claimedGitFolders, type GitSetting } from "../../workspace/git-settings.ts";
import type { Whereabouts } from "../../workspace/programs.ts";
import { containsCredential, namesCredential, withoutLogins } from "./credentials.ts";
import { formatGitSettings } from "./git-copy.ts";

type Setting = Pick<GitSetting, "key" | "value">;

/** Last parts of keys whose values are secret, but which `namesCredential` does not recognise. */
const SECRET_KEY = /^(extraheader|smtppass|pass)$/;

/** The settings files of a checkout, its repository's worktrees and its submodules, present or not. */
export function repositoryGitFiles(checkout: string): string[] {
  const { shared } = claimedGitFolders(checkout);
  return filesOfRepository(shared).map(realPath);
}

function filesOfRepository(folder: string): string[] {
  const worktrees = subfolders(join(folder, "worktrees"));
  return [
    join(folder, "config"),
    ...[folder, ...worktrees].map((own) => join(own, "config.worktree")),
    ...[folder, ...worktrees].flatMap((own) => filesOfSubmodules(join(own, "modules"))),
  ];
}

/** A submodule's name can have slashes, so its data can lie at any depth. */
function filesOfSubmodules(folder: string): string[] {
  return subfolders(folder).flatMap((inner) =>
    lstat(join(inner, "HEAD")) ? filesOfRepository(inner) : filesOfSubmodules(inner),
  );
}

function subfolders(folder: string): string[] {
  return listEntries(folder).flatMap(({ name, isFolder }) => (isFolder ? join(folder, name) : []));
}

/** For each file that holds a login: its text with the logins removed. */
export function copiesWithoutLogins(
  files: readonly string[],
  whereabouts: Whereabouts,
): [path: string, text: string][] {
  return [...new Set(files)].flatMap((file) => {
    const text = tryReadText(file) ?? "";
    if (!containsCredential(text) && !/extraheader|pass/i.test(text)) return [];
    const settings = askGit(whereabouts, { file }).map(({ key, value }) => ({ key, value }));
    const kept = settings.flatMap(settingWithoutLogin);
    // Check the raw text too: people keep old URLs in comments, which the copy leaves out.
    const isClean = Bun.deepEquals(kept, settings) && withoutLogins(text) === text;
    return isClean ? [] : [[file, formatGitSettings(kept)]];
  });
}

/** Keywords are sought only in a key's last part, since a branch or a filter may well be called `secret`. */
function settingWithoutLogin({ key, value }: Setting): Setting[] {
  const name = key.slice(key.lastIndexOf(".") + 1);
  const isHelperWithLogin = key.startsWith("credential.") && /passw|token/i.test(value ?? "");
  const isSwitch = /^(true|false|yes|no|on|off|\d{1,3})$/i.test(value ?? "true");
  if (!isSwitch && (SECRET_KEY.test(name) || namesCredential(name) || isHelperWithLogin)) return [];
  return [{ key: `${withoutLogins(key.slice(0, -name.length - 1))}.${name}`, value: value && withoutLogins(value) }];
}
