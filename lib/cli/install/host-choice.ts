import { messageOf, UsageError } from "../../base/errors.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { type Arguments, EXIT } from "../common/command.ts";
import type { Page } from "../output/page.ts";
import { printNotice } from "../output/page.ts";
import { bold, paint } from "../output/text.ts";

export const HOST_NAMES = INSTALLABLE.map(({ name }) => name).join(", ");

/** The host that `install` or `uninstall` was given, if any. */
export function chosenAgent(command: string, { operands: [name], options }: Arguments): Installable | undefined {
  const agent = INSTALLABLE.find((candidate) => candidate.name === name);
  if (options.managed && !agent?.registration.managed) {
    throw new UsageError(`Only Claude Code has a managed mode. Run: sudo hookcage ${command} claude --managed`);
  }
  if (name !== undefined && !agent) throw new UsageError(`Unknown host "${name}". Choose one of: ${HOST_NAMES}`);
  return agent;
}

/** Applies `change` to each agent, carrying on if it fails for one. Gives the exit code. */
export function forEachAgent(agents: readonly Installable[], change: (agent: Installable) => void): number {
  let exitCode: number = EXIT.ok;
  for (const agent of agents) {
    try {
      change(agent);
    } catch (error) {
      const advice = `The settings of ${agent.title} were left as they are. Fix that, and run the command again.`;
      printNotice(`${messageOf(error)}. ${advice}`);
      exitCode = EXIT.failed;
    }
  }
  return exitCode;
}

export function printChange(page: Page, { title }: Installable, what: string, path: string): void {
  page.unwrapped([bold(title), `: ${what} ${path}`]);
}

export function printNote(page: Page, text: string): void {
  page.line(text, ["  ", paint("warning", "!"), " "]);
}
