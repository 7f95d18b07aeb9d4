import { languageByName } from "../../../base/shell/languages.ts";
import { lstat, realPath } from "../../../base/system/files.ts";
import { expandPath } from "../../../base/system/paths.ts";
import type { GitSetting } from "../../workspace/git-settings.ts";
import { quoteForGit } from "../../workspace/git-settings.ts";
import { containsCredential, withoutLogins } from "./credentials.ts";
import { containsOnlyCertificates } from "./network-settings.ts";

type Setting = Pick<GitSetting, "key" | "value" | "path">;

/** Git's own sections that hold no logins. An allow-list, because other tools keep tokens in their own sections. */
const SHARED_SECTION =
  /^(add|advice|alias|am|apply|attr|author|blame|branch|checkout|clean|clone|color|column|commit|committer|core|diff|feature|fetch|filter|format|fsck|gc|grep|i18n|index|init|lfs|log|mailmap|maintenance|merge|notes|pack|pretty|protocol|pull|push|rebase|rerere|revert|safe|stash|status|submodule|tag|transfer|url|user|versionsort|worktree)\./;
/** These need a key, a terminal or a daemon, none of which a hook has. */
const OUT_OF_REACH = /^core\.(askpass|sshcommand|gitproxy|fsmonitor|editor|pager)$|sign(ingkey|annotated)?$/;
/** These keys hold names and paths, in which a word such as "secret" is no sign of a credential. */
const PLAIN = /^(user|author|committer)\.(name|email)$|^safe\./;
const AUTHORITY = /^http\.(.*\.)?sslcainfo$/;
const NAMES_COMMAND = /^(filter|diff|merge)\.(.*\.)?(clean|smudge|process|textconv|command|external|driver)$/;

/** The settings that a hook may see, in order. */
export function shareableSettings(settings: readonly Setting[]): Setting[] {
  return settings.filter(({ key, value = "", path }) => {
    if (AUTHORITY.test(key)) return true;
    if (!SHARED_SECTION.test(key) || OUT_OF_REACH.test(key)) return false;
    if (PLAIN.test(key) || path !== undefined) return true;
    // A filter or alias can be a whole command line. In other values, the only possible secret is a URL's login.
    const isFreeText = /^(alias|filter|lfs|url|user|format)\./.test(key) || NAMES_COMMAND.test(key);
    return isFreeText ? !containsCredential(`${key} ${value}`) : withoutLogins(value) === value;
  });
}

/** The files that git reads because of these settings, and the programs and scripts of their filters and drivers. */
export function filesNamedBy(settings: readonly Setting[], home: string): string[] {
  const absolute = (word: string): string[] => {
    const path = word.replace(/^\$(HOME|\{HOME\})/, "~");
    return /^~?\//.test(path) ? [expandPath(path, home, home)] : [];
  };
  const isCode = (path: string): boolean => {
    const entry = lstat(realPath(path));
    return entry?.isFile() === true && ((entry.mode & 0o100) !== 0 || languageByName(path) !== undefined);
  };
  return settings.flatMap(({ key, value = "", path }) => {
    if (path !== undefined)
      return absolute(path).filter((file) => !AUTHORITY.test(key) || containsOnlyCertificates(file));
    return NAMES_COMMAND.test(key) ? value.replace(/["']/g, "").split(/\s+/).flatMap(absolute).filter(isCode) : [];
  });
}

export function formatGitSettings(settings: readonly Setting[]): string {
  const lines = settings.map(({ key, value }) => {
    const [first, last] = [key.indexOf("."), key.lastIndexOf(".")];
    const subsection = first === last ? "" : ` ${quoteForGit(key.slice(first + 1, last))}`;
    return `[${key.slice(0, first)}${subsection}]\n\t${key.slice(last + 1)}${value === undefined ? "" : ` = ${quoteForGit(value)}`}\n`;
  });
  return lines.join("");
}
