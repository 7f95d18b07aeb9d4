import { messageOf, UsageError } from "../../base/errors.ts";
import { print, printError } from "../../base/system/streams.ts";
import { visible } from "../../base/text/visible.ts";
import { ALL_TARGETS, type Target } from "../../core/hosts/targets.ts";
import { type Arguments, EXIT } from "../common/command.ts";
import { wrap } from "../output/layout.ts";
import { style } from "../output/style.ts";

export const HOST_NAMES = ALL_TARGETS.map(({ name }) => name).join(", ");

/** The host that `install` or `uninstall` was given, if any. */
export function chosenTarget(command: string, { operands: [name], options }: Arguments): Target | undefined {
  if (options.managed && name !== "claude") {
    throw new UsageError(`Only Claude Code has a managed mode. Run: sudo hookcage ${command} claude --managed`);
  }
  const target = ALL_TARGETS.find((candidate) => candidate.name === name);
  if (name !== undefined && !target) throw new UsageError(`Unknown host "${name}". Choose one of: ${HOST_NAMES}`);
  return target;
}

/** One host's broken settings do not keep the others from being changed. Gives the exit code. */
export function forEachTarget(targets: readonly Target[], change: (target: Target) => void): number {
  let exitCode: number = EXIT.ok;
  for (const target of targets) {
    try {
      change(target);
    } catch (error) {
      const advice = `The settings of ${target.title} were left as they are. Fix that, and run the command again.`;
      printError(`hookcage: ${visible(messageOf(error))}. ${advice}\n`);
      exitCode = EXIT.failed;
    }
  }
  return exitCode;
}

export function printChange({ title }: Target, what: string, path: string, diff = ""): void {
  print(`${style.bold(title)}: ${what} ${visible(path)}\n${diff}`);
}

export function printNote(text: string): void {
  print(wrap(visible(text), { indent: `  ${style.warning("!")} ` }));
}
