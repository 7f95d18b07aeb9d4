import { isatty } from "node:tty";
import { HookcageError, messageOf, UsageError } from "../../base/errors.ts";
import { printJson, readStdin } from "../../base/system/streams.ts";
import { EVENT_LIMIT } from "../../core/event/limit.ts";
import { parsePayload } from "../../core/event/parse.ts";
import { callerOf } from "../../core/hosts/caller.ts";
import { claude } from "../../core/hosts/claude/adapter.ts";
import { hostNamed, NAMEABLE_HOSTS } from "../../core/hosts/index.ts";
import { plain } from "../../core/hosts/plain/adapter.ts";
import type { Call, Host } from "../../core/hosts/protocol/host.ts";
import { locationsFor } from "../../core/workspace/locations.ts";
import { takenFromClaude } from "../common/agent-hooks.ts";
import { type Arguments, type Command, EXIT, valueOption } from "../common/command.ts";
import { SESSION_OPTIONS, sessionOptionsFrom } from "../common/session-options.ts";
import { Page } from "../output/page.ts";
import { describedEvent } from "./described-event.ts";
import { explain } from "./explain.ts";
import { printExplanation } from "./render.ts";

const DETAILS = {
  tool: { value: "NAME", summary: "The tool, by the host's name for it or Claude Code's" },
  command: { value: "TEXT", summary: "The tool's shell command; implies --tool Bash" },
  file: { value: "FILE", summary: "The tool's file; implies --tool Edit" },
  input: { value: "JSON", summary: "The tool's whole input" },
  value: {
    value: "TEXT",
    summary: "The value that matchers test if there is no tool, such as startup for SessionStart",
  },
};

export const command: Command = {
  summary: "Show which hooks an event would run, and why",
  description:
    "Takes the event as JSON on standard input, or from the options. Shows each hook, why it matches or not, its " +
    "trust state and its sandbox. Nothing is run and nothing is written.",
  examples: [
    'hookcage explain --command "git push"',
    "hookcage explain --event PostToolUse --file src/app.ts",
    "hookcage explain --host claude < event.json",
  ],
  options: {
    event: { value: "EVENT", summary: "The event (default PreToolUse)" },
    ...DETAILS,
    host: { value: "NAME", choices: Object.keys(NAMEABLE_HOSTS), summary: "The agent that the event is from" },
    "project-dir": { value: "FOLDER", summary: "Where the agent was started" },
    managed: { summary: "Include the hooks in Claude Code's own settings files" },
    ...SESSION_OPTIONS,
    json: { summary: "Print JSON" },
  },

  async run(args) {
    const { host, call } = readCall(args, hostNamed(valueOption(args, "host")));
    const folder = valueOption(args, "project-dir") ?? process.cwd();
    const ofClaude = host === plain || host === claude ? takenFromClaude(locationsFor(folder, process.env)) : {};
    const explanation = await explain(call, {
      host,
      environment: process.env,
      cwd: process.cwd(),
      projectFolder: valueOption(args, "project-dir"),
      ...(args.options.managed ? { managed: true } : ofClaude),
      ...sessionOptionsFrom(args),
    });
    if (args.options.json) printJson(explanation);
    else printExplanation(explanation, new Page());
    return EXIT.ok;
  },
};

function readCall(args: Arguments, named: Host): { host: Host; call: Call } {
  const event = valueOption(args, "event");
  const details = Object.fromEntries(Object.keys(DETAILS).map((name) => [name, valueOption(args, name)]));
  const described = Object.values(details).some((detail) => detail !== undefined);
  const input = described || isatty(0) ? undefined : readStdin(EVENT_LIMIT);
  if (input?.length) {
    try {
      const payload = parsePayload(input);
      const host = callerOf(named, payload, process.env);
      return { host, call: host.normalise(payload, event) };
    } catch (error) {
      throw new HookcageError(`Cannot read the event: ${messageOf(error)}. Run: hookcage explain --help`);
    }
  }
  if (!described && !event) {
    throw new UsageError('There is no event to explain. Pipe one in, or try: hookcage explain --command "git push"');
  }
  const description = { ...details, event: event && named.eventName(event) };
  return { host: named, call: named.normalise(describedEvent(description, process.cwd()), undefined) };
}
