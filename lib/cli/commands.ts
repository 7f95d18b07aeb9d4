import type { Command } from "./command.ts";

/** Every command, in the order that help lists them. Each is loaded only when it is used. */
export const COMMANDS: Readonly<Record<string, () => Promise<{ command: Command }>>> = {
  init: () => import("./commands/init.ts"),
  install: () => import("./commands/install.ts"),
  uninstall: () => import("./commands/uninstall.ts"),
  import: () => import("./commands/import.ts"),
  new: () => import("./commands/new.ts"),
  test: () => import("./commands/test.ts"),
  list: () => import("./commands/list.ts"),
  trust: () => import("./commands/trust.ts"),
  revoke: () => import("./commands/revoke.ts"),
  check: () => import("./commands/check.ts"),
  explain: () => import("./commands/explain.ts"),
  log: () => import("./commands/log.ts"),
  doctor: () => import("./commands/doctor.ts"),
  run: () => import("./commands/run.ts"),
  completions: () => import("./commands/completions.ts"),
};

export function loadCommands(): Promise<[name: string, command: Command][]> {
  return Promise.all(Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).command]));
}
