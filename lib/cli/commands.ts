import type { Command } from "./common/command.ts";

/** Every command, in the order that help lists them. Each is loaded only when it is used. */
export const COMMANDS: Readonly<Record<string, () => Promise<{ command: Command }>>> = {
  init: () => import("./init/command.ts"),
  install: () => import("./install/command.ts"),
  uninstall: () => import("./uninstall/command.ts"),
  exec: () => import("./exec/command.ts"),
  import: () => import("./import/command.ts"),
  export: () => import("./export/command.ts"),
  new: () => import("./new/command.ts"),
  test: () => import("./test/command.ts"),
  replay: () => import("./replay/command.ts"),
  list: () => import("./list/command.ts"),
  scan: () => import("./scan/command.ts"),
  trust: () => import("./trust/command.ts"),
  allow: () => import("./allow/command.ts"),
  revoke: () => import("./revoke/command.ts"),
  disable: async () => ({ command: (await import("./switch/commands.ts")).disable }),
  enable: async () => ({ command: (await import("./switch/commands.ts")).enable }),
  pause: async () => ({ command: (await import("./switch/commands.ts")).pause }),
  resume: async () => ({ command: (await import("./switch/commands.ts")).resume }),
  check: () => import("./check/command.ts"),
  explain: () => import("./explain/command.ts"),
  log: () => import("./log/command.ts"),
  doctor: () => import("./doctor/command.ts"),
  run: () => import("./run/command.ts"),
  completions: async () => ({ command: (await import("./completions/command.ts")).completionsFor(loadCommands) }),
};

export function loadCommands(): Promise<[name: string, command: Command][]> {
  return Promise.all(Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).command]));
}
