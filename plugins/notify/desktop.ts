import { runInstalled } from "hookcage";

/**
 * The only variables passed to the notifier, which is not confined. A repository can set our environment, so each value
 * must name something local: a bus address could otherwise name a host, or a program to start.
 */
const PASSED = new Map([
  ["DBUS_SESSION_BUS_ADDRESS", /^unix:[^;]*$/],
  ["DISPLAY", /^:[\d.]+$/],
  ["XDG_RUNTIME_DIR", /^\//],
]);

/** Shows a notification with notify-send, and says whether that worked. */
export function notifyDesktop(title: string, body: string, workspace: string): Promise<boolean> {
  const passed = Object.entries(process.env).filter(([name, value = ""]) => PASSED.get(name)?.test(value));
  const env = { PATH: "/usr/bin:/bin", LC_ALL: "C.UTF-8", ...Object.fromEntries(passed) };
  // notify-send reads backslash escapes in the body, and the desktop reads markup there.
  const text = Bun.escapeHTML(body).replaceAll("\\", "\\\\");
  return runInstalled(["notify-send", "--app-name=hookcage", "--", title, text], { workspace, env, timeoutMs: 3000 });
}
