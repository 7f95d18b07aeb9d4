import type { Barrier } from "../../sandbox/refusals/refusal.ts";

export const ONLY_UNCONFINED = 'only "sandbox": "off" allows that';

/** For each barrier: what the hook tried at a path, and what the user can do about it. */
export const BARRIERS: Readonly<Record<Barrier, { action(path: string): string; readonly advice: string }>> = {
  attribute: { action: (path) => `set one of root's own attributes on ${path}`, advice: ONLY_UNCONFINED },
  depth: { action: () => "change a file whose whole path has more than 4,095 bytes", advice: ONLY_UNCONFINED },
  device: { action: (path) => `make the device ${path}`, advice: ONLY_UNCONFINED },
  modes: {
    action: (path) => `read ${path} as root`,
    advice: "file modes bind root's hooks in a workspace of root's own, so change that file's owner or mode",
  },
  move: {
    action: (path) => `move a folder to ${path}`,
    advice: "hookcage must judge the files in that folder one by one, so use mv, which then copies them",
  },
  pipe: {
    action: (path) => `read the new named pipe ${path}`,
    advice: "Landlock cannot open one beside a hidden file, so make the pipe in $TMPDIR, or install bubblewrap",
  },
  "set-id": { action: (path) => `give ${path} a set-user-ID or set-group-ID bit`, advice: ONLY_UNCONFINED },
  terminal: { action: () => "open a pseudo-terminal", advice: "only bwrap gives a hook one, so install bubblewrap" },
};
