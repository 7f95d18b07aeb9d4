// Routine lookups: files that shells and tools try by themselves, and work without.

import { basename, dirname } from "node:path";
import { isWithin } from "../../../base/system/paths.ts";
import type { Policy } from "../cage/policy.ts";
import type { Refusal } from "./refusal.ts";

/** Programs that open only what they are told to. */
const PLAIN_PROGRAM =
  /^((ba|da|k|z)?sh|busybox|coreutils|[gm]?awk|[ef]?grep|cat|chmod|cmp|cp|cut|diff|du|find|head|install|ln|ls|mkdir|mktemp|mv|readlink|rm|rmdir|sed|sha\d+sum|sort|stat|tac|tail|tee|test|touch|tr|truncate|uniq|wc|\[)$/;

/** Which program looks for which files. `~/` is the home folder, and `../` any folder above the hook's own. */
const ROUTINE: readonly (readonly [isMadeBy: (probe: Probe) => boolean, files: string])[] = [
  [
    startsUp,
    "~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bashrc ~/.profile ~/.zshenv ~/.zprofile ~/.zshrc ~/.zlogin",
  ],
  [isTool, "~/.cache ~/.config ~/.local ~/.local/share ~/.local/state ~/.inputrc ~/.terminfo ../.git ../.gitignore"],
  [named(/^(git|rg|ruff|jj|node|bun|cargo)/), "~/.gitconfig ~/.config/git ~/.config/git/config"],
  [named(/^(curl|wget|git-remote|uv|go$)/), "~/.netrc ~/.wget-hsts"],
  [
    named(/^(node|bun|deno)/),
    "../package.json ../node_modules ../tsconfig.json ~/.npm ~/.npmrc ~/.yarnrc ~/.yarnrc.yml",
  ],
  // Yarn 1 makes sure that it has a folder for global programs.
  [named(/^node/), "~/.yarn ~/.yarn/bin /usr/local/share/.yarn"],
  // Cargo locks its downloads and notes their use, if it can.
  [
    named(/^cargo/),
    "~/.cargo/.package-cache ~/.cargo/.package-cache-mutate ~/.cargo/.global-cache ~/.cargo/.global-cache-journal",
  ],
  [named(/^uv/), "~/.config/uv/uv.toml"],
  // A shim of mise runs under the name of the tool that it stands for.
  [
    isTool,
    "../mise.toml ../.mise.toml ../mise.local.toml ../.mise.local.toml ~/.config/mise.toml ~/.config/mise/config.toml",
  ],
  [named(/^(ruby|gem|bundle)/), "~/.gemrc"],
  [named(/^java$/), "~/.m2/settings.xml"],
];

/** Where runtimes and the C library learn about the machine and its users. */
const MACHINE_FACTS =
  /^\/(sys\/(fs\/cgroup|devices\/system|kernel\/mm)|run\/(systemd|nscd|userdb)|var\/lib\/sss)(\/|$)|^\/(run|sys|var|var\/run)$/;

export interface Probe {
  readonly kind: Refusal["kind"];
  readonly path: string;
  readonly program: string;
  /** The program's command line. */
  readonly argv: () => readonly string[];
}

export function isPlainProgram(program: string): boolean {
  return PLAIN_PROGRAM.test(program);
}

/** Whether nearly every run looks at a path, so that a failure says nothing about it. */
export function isMachineFact(path: string): boolean {
  return MACHINE_FACTS.test(path);
}

export function isRoutine(probe: Probe, { home, checkouts, listable, scratch }: Policy): boolean {
  const { kind, path, program } = probe;
  if (kind !== "write" && isMachineFact(path) && (isTool(probe) || !path.startsWith("/sys"))) return true;
  if (kind === "write" && isTool(probe) && /\/__pycache__(\/|$)/.test(path)) return true;
  if (kind === "write" && program === "git" && onlyRefreshesIndex(probe)) return true;

  const isAbove =
    kind === "read" && [...checkouts, ...listable, ...scratch].some((own) => isWithin(own, dirname(path)));
  const spellings = [path, isWithin(path, home) && `~${path.slice(home.length)}`, isAbove && `../${basename(path)}`];
  return ROUTINE.some(
    ([isMadeBy, files]) => files.split(" ").some((file) => spellings.includes(file)) && isMadeBy(probe),
  );
}

function named(pattern: RegExp): (probe: Probe) => boolean {
  return ({ program }) => pattern.test(program);
}

function isTool({ program }: Probe): boolean {
  return !isPlainProgram(program);
}

/** Whether a shell reads start-up files by itself. bash and sh do so only as login or interactive shells. */
function startsUp({ program, argv }: Probe): boolean {
  if (!/^(ba|da|k|z)?sh$/.test(program)) return false;
  return program === "zsh" || (!argv().includes("--norc") && argv().some((word) => /^-\w*[li]|^--login/.test(word)));
}

function onlyRefreshesIndex({ path, argv }: Probe): boolean {
  return basename(path) === "index.lock" && argv().some((word) => /^(diff|describe|status)$/.test(word));
}
