import { basename, dirname, resolve } from "node:path";
import { type FileLookup, parseArguments, type ShellCommand } from "hookcage";
import { isEnvironment, isExample } from "../shared/secret-files.ts";
import { anchored } from "../shared/tool-guard.ts";

/** Tells a tool which login to use, and shows nothing of it. */
const LOGIN_OPTION = /^--(kubeconfig|userconfig)(=|$)/;
const TAKES_LOGIN = /^(kubectl|oc|helm|helmfile|k9s|flux|argocd|kind|stern|velero|istioctl|npm|npx|pnpm)$/;
const KEEPS_TARGET = /^(-n|--no-clobber)$/;
const PLAIN_COPY = /^-[aipv]$/;

/**
 * A command without the words that name a secret file but can neither show nor destroy a secret.
 * A file that the option `paths` lists gets no such exception.
 */
export function withoutHarmlessWords(
  command: ShellCommand,
  files: FileLookup,
  isListed: (path: string) => boolean,
): ShellCommand {
  const { argv, cwd } = command;
  const seeded = seededFile(command, files);
  const hasLoginOption = argv.some((word) => TAKES_LOGIN.test(basename(word)));
  const namesLogin = (word: string, before: string): boolean =>
    (LOGIN_OPTION.test(word) || LOGIN_OPTION.exec(before)?.[2] === "") && hasLoginOption;
  const isHarmless = (word: string, index: number): boolean =>
    (word === seeded || namesLogin(word, argv[index - 1] ?? "")) &&
    !isListed(resolve(cwd, word.replace(LOGIN_OPTION, "")));
  return { ...command, argv: argv.filter((word, index) => !isHarmless(word, index)) };
}

/** The target of a copy such as `cp .env.example .env`, unless that would overwrite a file. */
function seededFile({ program, argv, cwd, globs }: ShellCommand, files: FileLookup): string | undefined {
  if (program !== "cp" || globs.length > 0) return undefined;
  const { options, operands } = parseArguments(argv.slice(1));
  const [source = "", target = ""] = operands;
  const path = anchored(target, cwd);
  // Where a path with an unknown part leads, a file may well exist.
  if (operands.length !== 2 || !isExample(basename(source)) || !isEnvironment(basename(target)) || /[$`]/.test(path))
    return undefined;
  const flags = options.map(({ name }) => name).filter((name) => !PLAIN_COPY.test(name));
  const { kind, links } = files.find(path);
  const isLink = links.length > files.find(dirname(path)).links.length;
  const isSafe = flags.length > 0 ? flags.every((name) => KEEPS_TARGET.test(name)) : kind === "absent";
  return isSafe && !isLink ? target : undefined;
}
