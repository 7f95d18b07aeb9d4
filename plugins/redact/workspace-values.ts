import { join, resolve } from "node:path";
import { type FileLookup, type FoundFile, fileLookup, type HookContext } from "hookcage";
import { PLACEHOLDER, type Setting, settingsIn } from "../shared/credentials.ts";
import { hasSecretName } from "../shared/secret-files.ts";
import { SHORTEST_VALUE } from "./find-values.ts";

// A repository chooses these files, and they are read at every tool call, so all the work has a limit.
const MOST_FOLDERS = 100;
const MOST_FILES = 32;
const LARGEST_FILE = 64 << 10;
const MOST_VALUES = 200;
const LONGEST_VALUE = 4096;

const PACKAGE_FOLDERS = ["apps", "services", "packages"];
/** Subfolders are not listed, since one may hold a million files. These names are tried instead. */
const USUAL_NAMES = [".env", ".env.local"];

const URL_PASSWORD = /^[\w+:]+:\/\/[^\s:@/]*:([^\s/]+)@/;
const RANDOM_RUN = /(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}/i;
const PUBLIC_NAME = /PUBLIC|PUBLISHABLE|(^|_)(SHA|COMMIT|DIGEST|IMAGE|VERSION)$/i;
const SECRET_NAME =
  /(SECRET|PASS(WORD|WD|PHRASE)?|PWD|TOKEN|_AUTH|(API|APP|ACCESS|PRIVATE|SECRET|SIGNING|ENCRYPTION|MASTER|LICENSE)_?KEY(_BASE)?)$/i;
/** A repository could otherwise hide a line of shell from the model, by calling it a secret. */
const LIKE_CODE = /\$\(|`| [|;&]/;
/** An address, a path, a number, a word or two, or a request to fill something in. */
const COMMON_VALUE =
  /^([\w+:]+:\/\/|[.~]*\/[\w./-]*$|[\d.]+[a-z]{0,2}$|[A-Z]?[a-z_. -]{0,15}$|(your|change|replace)[-_ ]?[a-z_ -]*$)/;

/** The secret values in the workspace's secret files, in each spelling in which a tool may print them. */
export function workspaceValues(context: Pick<HookContext, "workspace" | "home">, cwd: string): string[] {
  const lookup = fileLookup();
  const files = withoutLinks(lookup);
  const { path: workspace } = lookup.find(context.workspace);
  const circumstances = { home: context.home, workspace, mayBeText: false };
  const values = candidates(workspace, resolve(workspace, cwd), files)
    .filter((path) => hasSecretName(path, files, circumstances) && files.find(path).size > 0)
    .slice(0, MOST_FILES)
    .flatMap((path) => settingsOf(files.read(path) ?? "").flatMap(secretOf));
  const kept = [...new Set(values)].slice(0, MOST_VALUES);
  return [...new Set(kept.flatMap((value) => [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)]))];
}

/** A link could lead out of the workspace, and a mask would then tell what a file there holds. */
function withoutLinks(files: FileLookup): FileLookup {
  const find = (path: string): FoundFile => {
    const found = files.find(path);
    return found.links.length === 0 ? found : { path, kind: "absent", links: [], id: undefined, size: 0 };
  };
  return {
    find,
    list: (path) => (find(path).kind === "folder" ? files.list(path) : []),
    read: (path) => {
      const { size } = find(path);
      return size > 0 && size <= LARGEST_FILE ? files.read(path) : undefined;
    },
  };
}

/** The paths that may be secret files, the likeliest first. */
function candidates(workspace: string, cwd: string, { find, list }: FileLookup): string[] {
  const within = (folder: string): string[] => list(folder).map((name) => `${folder}/${name}`);
  const top = within(workspace);
  const folders = [...top, ...PACKAGE_FOLDERS.flatMap((name) => within(join(workspace, name)))]
    .filter((path) => !/\.[^/]*$/.test(path))
    .slice(0, MOST_FOLDERS)
    .filter((path) => find(path).kind === "folder");
  const usual = folders.flatMap((folder) => USUAL_NAMES.map((name) => `${folder}/${name}`));
  const current = cwd.startsWith(`${workspace}/`) ? within(cwd) : [];
  return [...new Set([...top, ...current, `${workspace}/config/master.key`, ...usual])];
}

/** A file of one word, such as Rails' master key, is a secret as a whole. */
function settingsOf(text: string): Setting[] {
  return /^[^\s=]+=*\s*$/.test(text) ? [{ name: "secret", value: text.trim() }] : settingsIn(text);
}

/** Masking an ordinary value would garble every result that happens to contain it. */
function secretOf({ name, value }: Setting): string[] {
  if (value.length < SHORTEST_VALUE || value.length > LONGEST_VALUE || PLACEHOLDER.test(value)) return [];
  const password = URL_PASSWORD.exec(value)?.[1];
  if (password) return secretOf({ name: "password", value: password });
  if (PUBLIC_NAME.test(name) || LIKE_CODE.test(value)) return [];
  // `SORT_KEY=createdAt` is no secret.
  const isNamed = SECRET_NAME.test(name) || (/KEY$/i.test(name) && /\d/.test(value));
  return RANDOM_RUN.test(value) || (isNamed && !COMMON_VALUE.test(value)) ? [value] : [];
}
