import { type GitSetting, includedFile } from "../../workspace/git-settings.ts";

/** What one of git's settings files makes it run or obey. Paths other than `includes` are relative to a checkout. */
export interface NamedByGit {
  readonly commands: readonly string[];
  readonly hookFolders: readonly string[];
  readonly includes: readonly string[];
}

/** The keys whose value is a command, from git-config(1) and git-lfs-config(5). */
const COMMAND_KEYS = [
  /^core\.(fsmonitor|editor|pager|sshcommand|askpass|gitproxy|alternaterefscommand)$/,
  /^(sequence\.editor|diff\.external|interactive\.difffilter|pager\..*)$/,
  /\.(clean|smudge|process|textconv|driver|helper|program|uploadpack|receivepack)$/,
  /(command|cmd)$/,
  /^(difftool|mergetool|browser|man|lfs\.customtransfer)\..*\.path$/,
];
/** These are commands only when they start with "!". */
const MAY_BE_COMMAND = /^(alias\..*|submodule\..*\.update)$/;

export function namedByGit(settings: readonly GitSetting[]): NamedByGit {
  const given = settings.flatMap(({ key, value }) => (value ? [{ key, value }] : []));
  const isCommand = (key: string, value: string): boolean =>
    MAY_BE_COMMAND.test(key) ? value.startsWith("!") : COMMAND_KEYS.some((pattern) => pattern.test(key));
  return {
    commands: given.filter(({ key, value }) => isCommand(key, value)).map(({ value }) => value.replace(/^!/, "")),
    hookFolders: settings
      .flatMap(({ key, path }) => (path && (key === "core.hookspath" || key === "init.templatedir") ? path : []))
      // Husky points git at .husky/_, whose stubs run the scripts one folder up.
      .map((folder) => folder.replace(/\/_\/?$/, "")),
    includes: settings.flatMap((setting) => includedFile(setting) ?? []),
  };
}
