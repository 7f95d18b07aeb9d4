import { basename } from "node:path";
import { defineHook, notice, visible } from "hookcage";
import * as v from "valibot";
import { notifyDesktop } from "./desktop.ts";
import { notifyTerminal } from "./terminal.ts";

const Options = v.strictObject({
  via: v.optional(v.picklist(["auto", "desktop", "terminal"]), "auto"),
  title: v.optional(v.string()),
});

export default defineHook(
  ["Notification", "PermissionRequest", "Stop", "StopFailure"],
  Options,
  async (event, { options: { via, title }, workspace, scope }) => {
    if (scope !== "user" && scope !== "org") {
      return notice(`A repository's hooks cannot reach your desktop or terminal. Add "notify" to your own hook file.`);
    }
    let message = event.hook_event_name === "Stop" ? "The agent has finished" : "The agent is waiting for you";
    if (event.hook_event_name === "Notification" && event.message) message = String(event.message);
    if (event.hook_event_name === "PermissionRequest") message = `The agent asks to use ${event.tool_name}`;
    const [heading, body] = [oneLine(title ?? `Agent in ${basename(workspace)}`), oneLine(message)];

    if (via !== "terminal" && (await notifyDesktop(heading, body, workspace))) return;
    if (via !== "desktop" && notifyTerminal(`${heading}: ${body}`)) return;
    const desktop = via === "terminal" ? [] : ["notify-send is missing or failed"];
    const terminal = via === "desktop" ? [] : ["the agent has no terminal"];
    return notice(`The built-in "notify" could not reach you: ${[...desktop, ...terminal].join(", and ")}.`);
  },
);

function oneLine(text: string): string {
  return visible(text.slice(0, 300).replace(/\s+/g, " "));
}
