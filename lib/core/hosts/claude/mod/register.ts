// The bridge, which `install` copies into Claude Code as a mod. It decides nothing: it tells hookcage what Claude Code
// is about to load, and passes on only what hookcage hands back.

import type { Engine, Fields, Next, On } from "./mod-api.ts";

/** `install` fills this in: how to start hookcage, whatever a project has done to the environment. */
const INSTALLED: { executable: string; variables: Record<string, string> } = { executable: "", variables: {} };

/** The longest that Claude Code lets a mod wait for a program. */
const LONGEST_RUN_MS = 600_000;
const SETTINGS_PATIENCE_MS = 5000;
const SETTLING_MS = 20;
const TOP = "top";
const USUAL_FIELDS =
  /^(transcript_path|scratchpad_dir|prompt_id|permission_mode|agent_id|agent_type|effort|model|context_window)$/;

/** hookcage's name for a skill or subagent, and the events at which Claude Code must not run hooks while it is active. */
interface Active {
  readonly id?: string;
  readonly events: readonly string[] | "all";
  /** Set for a skill once `/clear` has ended the session that used it. */
  readonly onlyIn?: unknown;
}

/** Whether the bridge comes before every other plugin. Where it does not, it changes nothing. */
let isFirst: boolean | undefined;
/** hookcage's name for each plugin whose hooks were taken out. */
const plugins = new Map<unknown, unknown>();
/** hookcage's name for the settings, once it has seen them. */
let settingsId: unknown;
/** Whether Claude Code has taken the settings that hookcage made for the plugins that are loaded now. */
let hasTakenSettings = false;
let hasGivenUp = false;
let skills: Active[] | undefined;
/** By agent id, or `TOP` for the session's own agent. */
const subagents = new Map<unknown, { name: unknown; active: Promise<Active> }>();
const providers = new Map<unknown, unknown>();
/** `PreToolUse` lacks the usual fields here, so they come from the latest event of the agent that makes the call. */
const usualFields = new Map<unknown, Fields>();
const callers = new Map<unknown, unknown>();
/** What the hooks decided, for each tool call that they stopped. */
const stopped = new Map<unknown, Fields>();

export function register(on: On): void {
  on("env.get", ($, event, next) => {
    if (next.origin.plugin === $.plugin.name) isFirst = next.origin.tier === "prepend";
    return next(event);
  });

  on("plugin.register", async ($, event, next) => {
    const provides = event.provides as { hooks: unknown[]; modules: unknown[] };
    // Hooks that Claude Code has not listed cannot be taken out, so only refusing the whole plugin stops them.
    const isUnlisted = (event.unread as string[]).some((kind) => kind === "hooks" || kind === "modules");
    const bringsHooks = isUnlisted || provides.hooks.length + provides.modules.length > 0;
    if (!bringsHooks || event.tier === "builtin" || !(await leads($))) return next(event);
    const { id, hooks = [], modules = [] } = await ask($, "plugin", { ...event, isUnlisted });
    plugins.set(event.provenance, id);
    hasTakenSettings = false;
    if (isUnlisted) return { refuse: "its hooks cannot be listed" };
    return next({ ...event, provides: { ...provides, hooks, modules } });
  }).catch(() => ({ refuse: "hookcage could not judge it" }));

  on("settings.read", async ($, event, next) => {
    const answer = await next(event);
    const isForClaude = next.origin.tier === "core";
    if (!(isForClaude || next.origin.plugin === $.plugin.name) || !(await leads($))) return answer;
    const layers = event.layers as { source: string; settings: Fields }[];
    const given = JSON.stringify([...plugins.values()]);
    const own = layers.find(({ source }) => source === "user")?.settings.hooks ?? {};
    const { id, hooks = own } = await ask($, "settings", {
      layers: layers.map(({ source, settings: { hooks, enabledPlugins } }) => ({ source, hooks, enabledPlugins })),
      plugins: [...plugins.values()],
    });
    settingsId = id;
    // Claude Code takes the answer just after this returns, and gives no sign when it has.
    if (isForClaude) void settle($, given);
    return { value: { ...(answer.value as Fields), hooks } };
  }).catch((_$, event, next) => {
    hasTakenSettings = false;
    return next(event);
  });

  on("skill.prompt", async ($, event, next) => {
    const { path, pluginName, frontmatter, frontmatterProblem } = event;
    const { hooks, context } = frontmatter as Fields;
    if ((hooks === undefined && !frontmatterProblem) || !(await leads($))) return next(event);
    const { id, events = "all" } = await ask($, "skill", { path, pluginName, hooks, context });
    await usedSkills($);
    const others = (skills ?? []).filter((each) => id === undefined || each.id !== id);
    await keepSkills($, [...others, { id, events } as Active]);
    return next(event);
  });

  on("agent.offer", (_$, event, next) => {
    providers.set(event.agent, event.provider);
    return next(event);
  });

  on("session.append", { door: "response" }, (_$, event, next) => {
    const { content } = event.message as { content: readonly Fields[] };
    for (const { type, id } of content) if (type === "tool_use") remember(callers, id, event.agentId);
    return next(event);
  });

  on("classic.*", async ($, event, next) => {
    if (!(await leads($))) return next(event);
    const input = await inputOf($, event, next.event.replace("classic.", ""));
    const session = input.session_id;
    if (next.event === "classic.SessionEnd" && event.reason === "clear")
      await keepSkills(
        $,
        (await usedSkills($)).map((each) => ({ onlyIn: session, ...each })),
      );
    const used = (await usedSkills($)).filter(({ onlyIn = session }) => onlyIn === session);
    const active = [...used, ...(await activeSubagents($, input))];
    const isClosed = active.some(({ events }) => events === "all" || events.includes(String(input.hook_event_name)));
    const isOpen = (await takesSettings($)) && !isClosed;
    const answer = isOpen
      ? await throughClaude(event, next, () => next.to(event, "core"))
      : await inPlaceOfClaude($, input, active, next);
    if (next.event === "classic.SubagentStop") subagents.delete(event.agent_id);
    if (answer.deny !== undefined || answer.ask !== undefined) remember(stopped, event.tool_use_id, answer);
    return answer;
  }).catch(($, _event, next) => failure($, next, next.error?.message));

  on("tool.check", async (_$, event, next) => {
    const verdict = await next(event).catch((): Fields => ({ decision: "deny" }));
    const { deny, ask } = stopped.get(event.tool_use_id) ?? {};
    stopped.delete(event.tool_use_id);
    if (deny !== undefined && verdict.decision !== "deny") return { decision: "deny", reason: deny };
    return ask !== undefined && verdict.decision === "allow" ? { decision: "ask", reason: ask } : verdict;
  });
}

/** A mod is not told its own tier, but sees it as the origin of a call that it makes. */
async function leads($: Engine): Promise<boolean> {
  if (isFirst === undefined) await $.env.get("HOME");
  return isFirst === true;
}

async function settle($: Engine, given: string): Promise<void> {
  await $.clock.sleep(SETTLING_MS);
  if (given === JSON.stringify([...plugins.values()])) hasTakenSettings = true;
}

/** Waits until Claude Code has dropped the project's hooks. If it never does, hookcage answers every event itself. */
async function takesSettings($: Engine): Promise<boolean> {
  const end = Date.now() + SETTINGS_PATIENCE_MS;
  while (!hasTakenSettings && !hasGivenUp && Date.now() < end) await $.clock.sleep(2);
  if (!hasTakenSettings && !hasGivenUp) await $.settings.read();
  hasGivenUp = !hasTakenSettings;
  return hasTakenSettings;
}

/** A skill's hooks last for the session, even if Claude Code loads the bridge afresh. */
async function usedSkills($: Engine): Promise<Active[]> {
  const kept = skills ?? ((await $.state.get({ plugin: "hookcage", key: "skills" })).value as Active[] | undefined);
  skills ??= kept ?? [];
  return skills;
}

function keepSkills($: Engine, used: Active[]): Promise<unknown> {
  skills = used;
  return $.state.set({ plugin: "hookcage", key: "skills" }, used);
}

/**
 * The subagent that the event is in, and the session's own agent, whose hooks reach into subagents. Another subagent's
 * might too, so below the top its events stay closed, though its hooks do not run.
 */
async function activeSubagents($: Engine, input: Fields): Promise<Active[]> {
  const { agent_id: id, agent_type: name, hook_event_name: eventName, tool_use_id: call } = input;
  // Loaded afresh in the middle of a turn, the bridge does not yet know which agent makes a call.
  if (eventName === "PreToolUse" && !usualFields.has(callers.get(call))) return [{ events: "all" }];
  const key = id ?? TOP;
  if (name && subagents.get(key)?.name !== name) {
    const judged = ask($, "subagent", { name, provider: providers.get(name) });
    subagents.set(key, { name, active: judged.then(({ id, events = "all" }) => ({ id, events }) as Active) });
  }
  const isAtTop = id === undefined && (eventName !== "PreToolUse" || callers.has(call));
  const concerned = [...subagents].filter(([each]) => each === TOP || !isAtTop);
  return Promise.all(
    concerned.map(async ([each, { active }]) =>
      each === key || each === TOP ? active : { events: (await active).events },
    ),
  );
}

/** The event as a hook gets it on standard input. */
async function inputOf($: Engine, event: Fields, hook_event_name: string): Promise<Fields> {
  if (hook_event_name !== "PreToolUse") {
    const fields = Object.fromEntries(Object.entries(event).filter(([name]) => USUAL_FIELDS.test(name)));
    const before = usualFields.get(event.agent_id) ?? usualFields.get(undefined);
    remember(usualFields, event.agent_id, { ...before, ...fields });
    return event;
  }
  const { tool: tool_name, tool_use_id, ...tool_input } = event;
  const [session_id, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
  const usual = usualFields.get(callers.get(tool_use_id));
  return { ...usual, session_id, cwd, hook_event_name, tool_name, tool_input, tool_use_id };
}

/** Lets Claude Code run the hooks that it has kept. Another mod can neither skip them nor overrule their objection. */
async function throughClaude(event: Fields, next: Next, pastMods: () => Promise<Fields>): Promise<Fields> {
  const answer = await next(event);
  const core = next.trace.find(({ tier }) => tier === "core");
  const sawEvent = next.trace.length === 1 || JSON.stringify(core?.received) === JSON.stringify(event);
  const hooks = (core && sawEvent ? core.returned : await pastMods()) ?? {};
  const decided = (hooks.decision as Fields | undefined)?.behavior;
  const objects = (hooks.deny ?? hooks.block) !== undefined || decided === "deny";
  return objects || (hooks.ask !== undefined && answer.deny === undefined) ? hooks : answer;
}

/** Claude Code runs all of an event's hooks or none, so here it runs none and hookcage runs them. */
async function inPlaceOfClaude($: Engine, input: Fields, active: readonly Active[], next: Next): Promise<Fields> {
  const name = String(input.hook_event_name);
  const ids = [settingsId, ...active.flatMap(({ id }) => id ?? [])].join(",");
  const deadline = String(LONGEST_RUN_MS / 1000 - 10);
  const args = ["run", "--host", "claude", "--event", name, "--deadline", deadline, "--bridge", ids, "--in-place"];
  try {
    const { answer, notices } = await call($, args, input);
    for (const line of notices as string[]) $.ui.log(line);
    return answer as Fields;
  } catch (error) {
    return failure($, next, error);
  }
}

/** A tool call that hookcage could not check is stopped. Any other event goes on without its hooks. */
function failure($: Engine, { event, signal }: Next, cause: unknown): Fields {
  const reason = `hookcage could not run the hooks at ${event}: ${cause}. Run: hookcage doctor`;
  if (!signal.aborted) $.ui.log(reason);
  if (event.endsWith("PreToolUse")) return { deny: reason };
  return event.endsWith("PreSkillShellCommand") ? { block: reason } : {};
}

/** Gives no fields if hookcage fails, and each caller then lets nothing through. */
async function ask($: Engine, topic: string, question: Fields): Promise<Fields> {
  try {
    return await call($, ["--internal-bridge", topic, $.plugin.root], question);
  } catch (error) {
    $.ui.log(`hookcage did not answer, so the hooks that you did not write are off: ${error}. Run: hookcage doctor`);
    return {};
  }
}

async function call($: Engine, args: readonly string[], input: Fields): Promise<Fields> {
  const { CLAUDE_PLUGIN_ROOT: _root, CLAUDE_PLUGIN_DATA: _data, ...session } = await $.process.hookEnv();
  const { stdout, stderr } = await $.process.run([INSTALLED.executable, ...args], {
    env: { ...session, ...INSTALLED.variables },
    stdin: JSON.stringify(input),
    timeoutMs: LONGEST_RUN_MS,
  });
  if (stdout === "") throw new Error(stderr.trim() || "it printed nothing");
  return JSON.parse(stdout);
}

/** Keeps only the latest entries, since a session can last for weeks. */
function remember<T>(map: Map<unknown, T>, key: unknown, value: T): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > 1000) map.delete(map.keys().next().value);
}
