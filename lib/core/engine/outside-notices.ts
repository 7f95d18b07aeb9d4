import { tryReadText } from "../../base/system/files.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { count } from "../../base/text/count.ts";
import { visible } from "../../base/text/visible.ts";
import type { EventContext } from "../config/context.ts";
import { isManaged } from "../hosts/claude/drop-in.ts";
import { PROFILES } from "../hosts/profiles.ts";
import { filesOfAgent, inventoryOf, isOutsideHook } from "../inventory/inventory.ts";
import { statePath } from "../state/layout.ts";
import { tryWrite } from "../workspace/session-files.ts";

const MOST_NAMED = 5;

/** Names the files whose hooks the agent runs outside hookcage, if the user did not write them and has not been told. */
export function outsideNotices(context: EventContext, cwd: string | undefined, readOnly?: boolean): string[] {
  const { locations, environment, host } = context;
  const agent = PROFILES.find(({ name }) => name === host);
  if (!agent) return [];
  const start = { locations, environment, cwd };
  const all = filesOfAgent(agent, start);
  // In the home folder, the project's settings are the user's own.
  const own = new Set(all.flatMap(({ owner, path }) => (owner === "user" || owner === "system" ? path : [])));
  const files = all.filter(({ path, holds }) => !own.has(path) && (holds.includes("hook") || holds.includes("mod")));
  if (files.length === 0) return [];
  // This session is not caged, so a bridge that should take over has not loaded.
  const items = inventoryOf(agent, start, files).filter((item) =>
    isOutsideHook(isManaged() || item.fate === "fallback" ? item : { ...item, fate: "outside" }),
  );
  const news = [...Map.groupBy(items, ({ path }) => path)].flatMap(([path, group]) => {
    const memory = statePath(locations.stateFolder, "outsideHooks", sha256(`${agent.name}\0${path}`).slice(0, 24));
    const [before, digest] = [tryReadText(memory), sha256(JSON.stringify(group))];
    if (before === digest) return [];
    // With a full or read-only state folder, the next session gives the notice again.
    if (!readOnly) tryWrite(memory, digest);
    const state = group[0]?.kind === "unreadable" ? "cannot be checked" : before ? "changed" : "new";
    return `${visible(abbreviatePath(path, locations.workspace, locations.home))} (${state})`;
  });
  if (news.length === 0) return [];
  const more = news.length > MOST_NAMED ? ` and ${count(news.length - MOST_NAMED, "more file")}` : "";
  const named = news.slice(0, MOST_NAMED).join(", ") + more;
  return [`${agent.title} runs hooks outside hookcage, unconfined, from ${named}. To see them, run: hookcage list`];
}
