import { join, relative, resolve } from "node:path";
import type { ShellCommand } from "hookcage";

const ENGINE = /^(docker|podman|nerdctl)$/;
const ACTS_ON_FOLDERS = /^(rm|find|chmod|chown|chgrp)$/;
const UNKNOWN_MOUNT = /^--volumes-from|^~\w+:\/|^(-v=?|--volume=)?[^\s:=]*[$`][^\s:]*:\/|\b(src|source)=[^,]*[$`]/;
const MOST_WORDS = 200;

/** A container that `docker run` starts is new, so a path in it matters only where one of our folders is mounted. */
export function withHostPaths(commands: readonly ShellCommand[], home: string): ShellCommand[] {
  let runner: ShellCommand | undefined;
  return commands.flatMap((command) => {
    if (!command.remote) runner = command;
    if (!command.remote || !runner || !startsContainer(runner) || !ACTS_ON_FOLDERS.test(command.program))
      return command;
    if (runner.argv.length + command.argv.length > MOST_WORDS) return command;
    const mapped = onHost(command, mountsOf(runner, home));
    // A mount that we cannot follow may hold anything, so the paths then also count as they are written.
    return runner.argv.some((word) => UNKNOWN_MOUNT.test(word)) ? [command, mapped] : mapped;
  });
}

function onHost(command: ShellCommand, mounts: readonly [source: string, target: string][]): ShellCommand {
  const words = command.argv.slice(1).flatMap((word) => {
    if (!/^[/.*]/.test(word)) return word;
    const path = resolve(command.cwd, word);
    const paths = mounts.flatMap(([source, target]) => {
      if (`${path}/`.startsWith(`${target}/`)) return join(source, relative(target, path));
      return target.startsWith(join(path.replace(/\*$/, ""), "/")) ? source : [];
    });
    return paths.length > 0 ? paths : "/$CONTAINER/$FILE";
  });
  return { ...command, argv: [command.program, ...words], cwd: "/$CONTAINER/$PWD", remote: undefined };
}

function startsContainer({ program, argv }: ShellCommand): boolean {
  return ENGINE.test(program) && argv[argv[1] === "container" ? 2 : 1] === "run";
}

/** The folders that `-v` and `--mount` let a container write. A source that is no path names a volume. */
function mountsOf({ argv, cwd }: ShellCommand, home: string): [source: string, target: string][] {
  return argv.flatMap((word) => {
    const short = /^(?:-v=?|--volume=)?([/.][^:]*):(\/[^:]*)/.exec(word.replace(/^~(?=:)/, () => home));
    const source = short?.[1] ?? /\b(?:src|source)=([/.][^,]*)/.exec(word)?.[1];
    const target = short?.[2] ?? /\b(?:dst|destination|target)=([^,]+)/.exec(word)?.[1];
    return source && target && !/[:,](ro|readonly)(,|$)/.test(word) ? [[resolve(cwd, source), resolve(target)]] : [];
  });
}
