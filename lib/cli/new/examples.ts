import { type EventName, guardsToolCall, rulesFor } from "../../core/event/events.ts";
import type { CaseFields } from "../test/case-schema.ts";

/** A small working handler for `hookcage new` to start from, with cases that it passes. */
export interface Example {
  readonly event: EventName;
  readonly matcher?: string;
  readonly imports: readonly string[];
  readonly body: readonly string[];
  readonly cases: readonly CaseFields[];
}

function handler(event: EventName, imports: string, ...body: string[]): Pick<Example, "event" | "imports" | "body"> {
  return { event, imports: imports.split(", "), body };
}

/** The text of a plugin with these handlers. Prettier leaves it as it is. */
export function pluginSource(examples: readonly Example[]): string {
  const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
  const names = [...new Set(examples.flatMap(({ imports }) => imports))].sort();
  const oneLine = `import { ${names.join(", ")} } from "hookcage";`;
  const wrapped = ["import {", ...indent(names.map((name) => `${name},`)), '} from "hookcage";'];
  const [only] = examples.length === 1 ? examples : [];
  const methods = examples.flatMap(({ event, body }) => [`${event}(event) {`, ...indent(body), "},"]);
  return [
    ...(oneLine.length <= 80 ? [oneLine] : wrapped),
    "",
    only ? `export default defineHook("${only.event}", (event) => {` : "export default defineHook({",
    ...indent(only?.body ?? methods),
    "});\n",
  ].join("\n");
}

function shellGuard(name: EventName): Example {
  const running = (command: string) => ({ hook_event_name: name, tool_name: "Bash", tool_input: { command } });
  return {
    matcher: "Bash",
    ...handler(
      name,
      "block, defineHook, shellCommands",
      "for (const { program, argv } of shellCommands(event)) {",
      '  if (program === "npm" && argv.includes("publish")) {',
      '    return block("Releases are published by CI.");',
      "  }",
      "}",
    ),
    cases: [
      {
        name: "blocks publishing",
        event: running("npm test && npm publish"),
        expect: { decision: "block", reason: "published by CI" },
      },
      { name: "lets a mention pass", event: running("echo 'npm publish'"), expect: { decision: "continue" } },
    ],
  };
}

function afterEdit(name: EventName): Example {
  const writing = (file_path: string) => ({ hook_event_name: name, tool_name: "Write", tool_input: { file_path } });
  return {
    matcher: "Edit|Write",
    ...handler(
      name,
      "context, defineHook, touchedFiles",
      'const written = touchedFiles(event, "write");',
      'if (written.some((path) => path.endsWith("/package.json"))) {',
      '  return context("package.json has changed, so update the lock file.");',
      "}",
    ),
    cases: [
      { name: "reminds of the lock file", event: writing("package.json"), expect: { context: "lock file" } },
      { name: "is quiet about other files", event: writing("README.md"), expect: { context: "" } },
    ],
  };
}

function promptCheck(name: EventName): Example {
  const saying = (prompt: string) => ({ hook_event_name: name, prompt });
  return {
    ...handler(
      name,
      "block, defineHook",
      "if (/BEGIN [A-Z ]*PRIVATE KEY/.test(event.prompt)) {",
      '  return block("That prompt holds a private key.");',
      "}",
    ),
    cases: [
      { name: "blocks a pasted key", event: saying("BEGIN PRIVATE KEY"), expect: { decision: "block" } },
      { name: "lets other prompts pass", event: saying("Fix the tests"), expect: { decision: "continue" } },
    ],
  };
}

function stopCheck(name: EventName): Example {
  const stopping = (stop_hook_active: boolean) => ({
    hook_event_name: name,
    stop_hook_active,
    last_assistant_message: "I left a TODO.",
  });
  return {
    ...handler(
      name,
      "block, defineHook",
      "if (event.stop_hook_active) return;",
      'if (event.last_assistant_message?.includes("TODO")) {',
      '  return block("Finish what you left as a TODO.");',
      "}",
    ),
    cases: [
      { name: "keeps the agent working", event: stopping(false), expect: { decision: "block" } },
      { name: "insists only once", event: stopping(true), expect: { decision: "continue" } },
    ],
  };
}

function briefing(name: EventName): Example {
  return {
    ...handler(name, "context, defineHook", "return context(`You are working in ${event.cwd}.`);"),
    cases: [{ name: "briefs the model", event: { hook_event_name: name }, expect: { context: "working in" } }],
  };
}

function announcement(name: EventName): Example {
  const tool = rulesFor(name).matcherField === "tool_name" ? { tool_name: "Bash", tool_input: { command: "ls" } } : {};
  return {
    ...handler(name, "defineHook, notice", "return notice(`${event.hook_event_name} happened.`);"),
    cases: [{ name: "tells the user", event: { hook_event_name: name, ...tool }, expect: { notice: "happened" } }],
  };
}

const EXAMPLES: Partial<Record<EventName, (name: EventName) => Example>> = {
  PostToolUse: afterEdit,
  UserPromptSubmit: promptCheck,
  Stop: stopCheck,
  SubagentStop: stopCheck,
  SessionStart: briefing,
  SubagentStart: briefing,
};

export function exampleFor(event: EventName): Example {
  return (guardsToolCall(event) ? shellGuard : (EXAMPLES[event] ?? announcement))(event);
}
