import { basename } from "node:path";
import { entryOf } from "../entry-of.ts";
import { filledIn, type InnerCommand, unwrap, type Wrapper } from "./wrappers.ts";

interface Runner extends Wrapper {
  /** It runs nothing itself, and only leads to subcommands that do. */
  readonly group?: true;
  /** The command runs in a container or on another machine. */
  readonly remote?: true;
}

const list = (words: string): string[] => words.split(/\s+/);

const NPX: Runner = { valued: list("-p --package -w --workspace --prefix --registry") };
const PACKAGES: Runner = { valued: list("-F --filter"), chdir: list("-C --dir --cwd") };
const UV: Runner = {
  valued: list(
    "-p --python -w --with --with-requirements --from --spec --project --package --group --extra --env-file",
  ),
  chdir: ["--directory"],
};
const CONDA: Runner = { valued: list("-n --name -p --prefix"), chdir: ["--cwd"] };
const DOCKER: Runner = { group: true, bare: list("-D -r --debug --tls --tlsverify --remote") };
const COMPOSE: Runner = {
  group: true,
  valued: list(
    "-f --file -p --project-name --profile --env-file --project-directory --progress --ansi --parallel --log-level",
  ),
};
const CONTAINER: Runner = {
  remote: true,
  operands: 1,
  chdir: list("-w --workdir"),
  bare: list(`-d -i -t -T -P -q --detach --interactive --tty --no-TTY --no-tty --rm --init --privileged --read-only
    --quiet --build --no-deps --service-ports --remove-orphans --quiet-pull --use-aliases --publish-all --replace
    --no-healthcheck --sig-proxy --oom-kill-disable --latest`),
};
const POD: Runner = {
  remote: true,
  operands: 1,
  bare: list("-i -t -T -q --stdin --tty --quiet --rm --attach --command --insecure-skip-tls-verify"),
};
const GROUP: Runner = { group: true };

/**
 * Programs that find a tool, or a place for it, and run it there. Unlike a wrapper, a runner also does work of its own
 * and may run another program than the name suggests, so `npx ls` is never taken for a plain `ls`.
 */
const RUNNERS: Readonly<Record<string, Runner>> = {
  bun: { ...PACKAGES, inert: list("-e --eval -p --print") },
  "bun run": PACKAGES,
  "bun x": NPX,
  bundle: GROUP,
  "bundle exec": {},
  bunx: NPX,
  chroot: { remote: true, operands: 1 },
  conda: GROUP,
  "conda run": CONDA,
  direnv: GROUP,
  "direnv exec": { operands: 1 },
  docker: DOCKER,
  "docker compose": COMPOSE,
  "docker compose exec": CONTAINER,
  "docker compose run": CONTAINER,
  "docker container": GROUP,
  "docker container exec": CONTAINER,
  "docker container run": CONTAINER,
  "docker exec": CONTAINER,
  "docker run": CONTAINER,
  dotenv: { valued: list("-e -f -v -c") },
  "dotenv run": {},
  gosu: { operands: 1 },
  heroku: GROUP,
  "heroku run": { remote: true, valued: list("-a --app -r --remote -s --size -e --env --type") },
  kubectl: { group: true, bare: POD.bare },
  "kubectl cnpg": { remote: true },
  "kubectl debug": POD,
  "kubectl exec": POD,
  "kubectl rsh": POD,
  "kubectl run": POD,
  npm: { ...NPX, group: true },
  "npm exec": NPX,
  "npm x": NPX,
  npx: NPX,
  parallel: {
    valued: list("-j --jobs -P -n -N -a -S --delay --timeout --joblog --results --halt"),
    inert: ["--dry-run"],
  },
  php: { valued: ["-d"], inert: list("-r -l") },
  pipx: GROUP,
  "pipx run": UV,
  pnpm: PACKAGES,
  "pnpm dlx": NPX,
  "pnpm exec": PACKAGES,
  poetry: GROUP,
  "poetry run": {},
  python: { valued: list("-W -X"), inert: list("- -c") },
  ssh: { remote: true, operands: 1, bare: list("-A -a -C -f -g -K -k -M -N -n -q -T -t -v -X -x -Y -y") },
  uv: { ...UV, group: true },
  "uv run": UV,
  "uv tool": GROUP,
  "uv tool run": UV,
  uvx: UV,
  yarn: PACKAGES,
  "yarn dlx": NPX,
  "yarn exec": {},
  "yarn run": {},
  "yarn workspace": { operands: 1 },
};

const TAKES_LINE = /^(npx|npm (exec|x)|parallel|heroku run)$/;

/** Programs that are called in the same way as a runner in the table. */
const ALIKE: Readonly<Record<string, string>> = {
  "docker-compose": "docker compose",
  hatch: "poetry",
  mamba: "conda",
  micromamba: "conda",
  nerdctl: "docker",
  oc: "kubectl",
  pdm: "poetry",
  pipenv: "poetry",
  pnpx: "npx",
  podman: "docker",
  "podman-compose": "docker compose",
  "su-exec": "gosu",
};

/** The commands that a runner such as `npx`, `uv run` or `docker compose exec` starts. */
export function runnerCommands(argv: readonly string[], input: string | undefined): InnerCommand[] {
  const program = basename(argv[0] ?? "");
  const name = entryOf(ALIKE, program) ?? program.replace(/^(python|php)[\d.]+$/, "$1");
  return commandsBehind(name, argv, input);
}

function commandsBehind(name: string, argv: readonly string[], input: string | undefined): InnerCommand[] {
  const runner = entryOf(RUNNERS, name);
  if (!runner) return [];
  // Without a command, ssh gives its input to a shell.
  const inner = unwrap(argv, runner) ?? (name === "ssh" ? unwrap([...argv, "sh"], runner) : undefined);
  const entry = /^docker.* run$/.test(name) ? entryPoint(argv) : [];
  if (!inner) return entry;
  const [first = ""] = inner.argv;
  if (Object.hasOwn(RUNNERS, `${name} ${first}`))
    return commandsBehind(`${name} ${first}`, inner.argv, input).map((it) => ({
      ...it,
      folder: it.folder ?? inner.folder,
    }));
  // An unknown name is mostly a script, as in `python "$file"`, and would make every `if` rule fire.
  if (runner.group || /^\S*\$[^\s/]*$/.test(first)) return [];

  const jobs = name === "parallel" ? jobsOf(inner.argv, input) : [inner.argv];
  const commands = jobs.map(([program = "", ...words]) => {
    // For some runners, a first word with a space is a whole line, as in `npx -c 'a b'`.
    const isLine = name === "ssh" || (TAKES_LINE.test(name) && /\s/.test(program));
    const unversioned = program.replace(/(?<=\w)(@|==)[^/@=]*$/, "");
    const started = isLine ? ["sh", "-c", [program, ...words].join(" ")] : [unversioned, ...words];
    return { ...inner, argv: started, remote: runner.remote };
  });
  // ssh loses the quotes around an argument, which people forget, so the command also counts as it was meant.
  const losesQuotes = name === "ssh" && inner.argv.slice(1).some((word) => /\s/.test(word));
  return [...entry, ...commands, ...(losesQuotes ? [{ ...inner, remote: runner.remote }] : [])];
}

/** What an image itself runs: its `--entrypoint`, or the tool that it is named for, as with `hashicorp/terraform`. */
function entryPoint(argv: readonly string[]): InnerCommand[] {
  const inner = unwrap(argv, { ...CONTAINER, operands: 0 });
  const [image = "", ...words] = inner?.argv ?? [];
  const program = (/ --entrypoint[ =](\S+)/.exec(argv.join(" ")) ?? /\/([\w-]+)([:@][^/]*)?$/.exec(image))?.[1];
  return inner && program ? [{ ...inner, argv: [program, ...words], remote: true }] : [];
}

/** The words of each job that `parallel` makes of its template and its items. */
function jobsOf(words: readonly string[], input = ""): string[][] {
  const end = [...words, ":::"].findIndex((word) => word.startsWith(":::"));
  const template = words.slice(0, end);
  const items = end < words.length ? words.slice(end).filter((word) => !word.startsWith(":::")) : input.split("\n");
  return filledIn(template.some((word) => word.includes("{}")) ? template : [...template, "{}"], "{}", items);
}
