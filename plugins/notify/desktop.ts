import { spare } from "../../lib/base/system/descendants.ts";
import { findTrustedProgram } from "../../lib/core/sandbox/policy/programs.ts";
import { locate } from "../../lib/core/workspace/locations.ts";

const PATIENCE_MS = 3000;

/**
 * The notifier is not confined and a repository can set our environment, so it gets only these, and only in forms
 * that name something local. A bus address can otherwise name a program to start, or a host.
 */
const PASSED: Readonly<Record<string, RegExp>> = {
  DBUS_SESSION_BUS_ADDRESS: /^unix:[^;]*$/,
  DISPLAY: /^:[\d.]+$/,
  XDG_RUNTIME_DIR: /^\//,
};

/** Shows a notification with notify-send, and says whether that worked. */
export async function notifyDesktop(title: string, body: string, workspace: string): Promise<boolean> {
  const environment = process.env;
  const program = findTrustedProgram("notify-send", { environment, locations: locate(workspace, environment) });
  if (!program) return false;
  const passed = Object.entries(PASSED).filter(([name, form]) => form.test(environment[name] ?? ""));
  // notify-send reads backslash escapes in the body, and the desktop reads markup there.
  const text = Bun.escapeHTML(body).replaceAll("\\", "\\\\");
  const child = Bun.spawn([program, "--app-name=hookcage", "--", title, text], {
    cwd: "/",
    env: {
      PATH: "/usr/bin:/bin",
      LC_ALL: "C.UTF-8",
      ...Object.fromEntries(passed.map(([name]) => [name, environment[name]])),
    },
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
    timeout: PATIENCE_MS,
    killSignal: "SIGKILL",
  });
  // Otherwise it would be taken for a leftover when another hook of this event ends.
  spare(child.pid);
  return (await child.exited) === 0;
}
