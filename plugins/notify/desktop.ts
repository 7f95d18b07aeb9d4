import { runInstalled } from "hookcage";

/**
 * The notifier is not confined and a repository can set our environment, so it gets only these, and only in forms
 * that name something local. A bus address can otherwise name a program to start, or a host.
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
