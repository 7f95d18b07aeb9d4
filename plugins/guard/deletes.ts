import { basename, dirname, join, resolve } from "node:path";
import { fileLookup, globMatcher, type HookContext, parseArguments, type ShellCommand } from "hookcage";
import { anchored } from "../shared/tool-guard.ts";

type Find = ReturnType<typeof fileLookup>["find"];

/** The kernel refuses longer paths, so they name nothing. */
const LONGEST_PATH = 4096;
const SYSTEM_FOLDERS = `/bin /boot /boot/efi /boot/grub /dev /etc /etc/pam.d /etc/ssh /etc/ssl /etc/systemd /home /lib /lib32
  /lib64 /libx32 /media /mnt /nix /nix/store /opt /proc /root /run /sbin /snap /srv /sys /var/lib /usr/bin /usr/include
  /usr/lib32 /usr/lib64 /usr/libexec /usr/local/bin /usr/local/lib /usr/local/sbin /usr/sbin /usr/share
  /usr/lib/systemd /usr/lib/modules /usr/lib/x86_64-linux-gnu /usr/lib/aarch64-linux-gnu /lib/systemd /lib/modules
  /lib/x86_64-linux-gnu /lib/aarch64-linux-gnu`;
/** The parts of a `find` expression that leave no file out. */
const FIND_ALL = /^(-(delete|depth|mindepth|maxdepth|xdev|mount|print0?|type)|[df]|\d+)$/;
const TEMPORARY = ["/tmp", "/var/tmp", "/dev/shm", "/var/cache", "/var/lib/apt/lists"];
/** Folders whose content a tool can make again. */
const REMADE =
  /\/(\.?(cache|tmp|temp|venv)|caches|_cacache|_npx|node_modules|__pycache__|\.next)(\/|$)|\/(build|dist|target)$/;

/** Whether a command deletes a system folder, the home folder, the workspace or its history, or a folder above one. */
export function deletesEverything(command: ShellCommand, context: HookContext): boolean {
  const { home, workspace, checkouts = [] } = context;
  const { trees, recursive } = deletions(command);
  if (trees.length === 0) return false;
  const { find } = fileLookup();
  // Protect the workspace and each checkout that holds the history. Deleting another worktree is everyday work.
  // Without -r, only system folders count: the workspace loses just its top files, but /usr/bin loses everything.
  const kept = [
    workspace,
    ...checkouts.filter((folder, index) => index === 0 || find(join(folder, ".git")).kind === "folder"),
  ];
  const history = kept.flatMap((folder) =>
    [".git/objects", ".git/refs", ".git/worktrees"].map((it) => join(folder, it)),
  );
  const own = recursive ? [home, join(home, ".ssh"), ...history] : [];
  const precious = [...own, ...SYSTEM_FOLDERS.split(/\s+/)].map(namesIn);
  return trees.some((word) => {
    const path = deletedPath(word, command, home, find);
    if (path === undefined) return false;
    const patterns = namesIn(path);
    return precious.some(
      (names) => patterns.length <= names.length && patterns.every((it, index) => matches(it, names[index] ?? "")),
    );
  });
}

/** Whether a command empties an existing folder that is not in the workspace, not temporary and not a cache. */
export function deletesOutside(command: ShellCommand, { home, workspace, checkouts = [] }: HookContext): boolean {
  const trees = command.program === "rsync" ? foldersMirroredInto(command) : deletions(command).trees;
  if (trees.length === 0 || command.remote) return false;
  const { find } = fileLookup();
  const within = (folder: string, path: string): boolean => `${path}/`.startsWith(join(folder, "/"));
  const realHome = find(home).path;
  return trees.some((word) => {
    const path = deletedPath(word, command, home, find);
    // A wildcard with an extension, such as *.log, stands for files.
    if (path === undefined || /[$`]|\*\.\w+$/.test(path)) return false;
    if ([workspace, ...checkouts].some((folder) => within(find(folder).path, path))) return false;
    // A home folder is not temporary, even if it lies in /tmp.
    const base = within(realHome, path) ? realHome : "";
    const temporary = [...TEMPORARY, process.env.TMPDIR || "/tmp"].filter((folder) => folder.length > base.length);
    if (REMADE.test(path.slice(base.length)) || temporary.some((folder) => within(folder, path))) return false;
    const fixed = path.replace(/[^/]*[*?[].*/s, "");
    // Deleting a link removes only the link.
    return find(fixed).kind === "folder" && (fixed !== path || find(path).path === path);
  });
}

/** The real path that a word makes a command delete, with any wildcards left in. */
function deletedPath(word: string, { cwd }: ShellCommand, home: string, find: Find): string | undefined {
  const spelt = anchored(word.replace(/^~\w[\w.-]*(?=\/|$)/, home), cwd);
  if (spelt.length > LONGEST_PATH) return undefined;
  // Deleting everything in a folder is as bad as deleting the folder.
  const path = spelt.replace(/(?<=\/)\*[*/]*$/, "");
  // Deleting a link removes only the link, unless a slash follows its name.
  return resolve(/\/\.{0,2}$/.test(path) ? find(path).path : join(find(dirname(path)).path, basename(path)));
}

/** As in the shell, only a dot matches a leading dot. */
function matches(pattern: string, name: string): boolean {
  if (name.startsWith(".") && !pattern.startsWith(".")) return false;
  return (
    pattern === name || (/[*?[]/.test(pattern) && globMatcher([pattern], { home: "/", workspace: "/" })(`/${name}`))
  );
}

function namesIn(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** The words for the folders that a command deletes or, without recursion, empties of files. */
function deletions({ program, argv }: ShellCommand): { trees: readonly string[]; recursive: boolean } {
  const words = argv.slice(1);
  if (program === "find")
    return { trees: treesFindDeletes(words.filter((word) => !/^-[HLP]$/.test(word))), recursive: true };
  if (program !== "rm") return { trees: [], recursive: false };
  const { has, operands } = parseArguments(words);
  const recursive = has("-r", "-R", "--recursive");
  return { trees: operands.filter((word) => (recursive ? word !== "" : /(^|\/)\*$/.test(word))), recursive };
}

/** The local folder from which `rsync --delete` removes whatever its source lacks. */
function foldersMirroredInto({ argv }: ShellCommand): readonly string[] {
  const { has, options, operands } = parseArguments(argv.slice(1), ["-e", "-f", "--exclude", "--include", "--filter"]);
  const deletes = options.some(({ name }) => /^--del(ete|$)/.test(name)) && !has("-n", "--dry-run");
  // A source without a closing slash is copied into a folder of its own.
  return deletes && /\/\.?$/.test(operands.at(-2) ?? "") ? operands.slice(-1).filter((it) => !it.includes(":")) : [];
}

function treesFindDeletes(words: readonly string[]): readonly string[] {
  const runsRm = /^-exec(dir)? ((\S*\/)?(sudo|doas|env|command|busybox) (-\S+ )*)*(\S*\/)?rm( |$)/;
  const action = words.findIndex(
    (word, at) => word.startsWith("-exec") && runsRm.test(words.slice(at, at + 5).join(" ")),
  );
  return action < 0 && !words.includes("-delete")
    ? []
    : foldersFindListsWhole(words.slice(0, action < 0 ? undefined : action));
}

/** Where `find` starts, if its tests leave no file out. */
export function foldersFindListsWhole(words: readonly string[]): readonly string[] {
  const start = [...words, "-"].findIndex((word) => /^[-(!]/.test(word));
  if (!words.slice(start).every((word) => FIND_ALL.test(word))) return [];
  return start === 0 ? ["."] : words.slice(0, start);
}
