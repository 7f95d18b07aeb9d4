// OpenCode and Pi run no command hooks. They load a connector: a module that hands their events to hookcage. This part
// is in both connectors, and so it runs inside the agent, under Node or Bun.

import { execFile } from "node:child_process";

/** What `install` writes at the top of a connector. */
export interface Installed {
  readonly executable: string;
  /** The arguments for each event. */
  readonly args: Readonly<Record<string, readonly string[]>>;
  readonly variables: Readonly<Record<string, string>>;
  readonly timeoutSeconds: number;
}

declare const INSTALLED: Installed;

/** An event with Claude Code's fields, but with the agent's own tool names and inputs. */
export type Payload = { readonly hook_event_name: string; readonly cwd: string } & Readonly<Record<string, unknown>>;

/** Claude Code's form of an answer, with `hookSpecificOutput` spread out. */
export interface Answer {
  readonly decision?: "block";
  readonly reason?: string;
  readonly continue?: false;
  readonly systemMessage?: string;
  readonly permissionDecision?: string;
  readonly permissionDecisionReason?: string;
  readonly additionalContext?: string;
  readonly updatedInput?: object;
  readonly updatedToolOutput?: string;
}

/** A piece of a message or of a tool's result. */
export interface ContentPart {
  readonly type: string;
  readonly text?: string;
  readonly resource?: { readonly text?: string };
}

/** Never throws. If hookcage gives no answer before a tool call, the call is blocked. */
export async function askHookcage(
  payload: Payload,
  show: (notice: string) => void,
  signal?: AbortSignal,
): Promise<Answer> {
  let answer: Answer;
  try {
    const { hookSpecificOutput, ...others } = JSON.parse((await outputFor(payload, signal)) || "{}");
    answer = { ...others, ...hookSpecificOutput };
  } catch {
    const reason = signal?.aborted ? "Interrupted" : "hookcage failed. Run: hookcage doctor";
    const isGuarded = payload.hook_event_name === "PreToolUse";
    answer = isGuarded ? { decision: "block", reason } : signal?.aborted ? {} : { systemMessage: reason };
  }
  if (answer.systemMessage) show(answer.systemMessage);
  return answer;
}

function outputFor(payload: Payload, signal: AbortSignal | undefined): Promise<string> {
  const { executable, args, variables, timeoutSeconds } = INSTALLED;
  const env = { ...process.env, ...variables };
  const options = {
    cwd: payload.cwd,
    env,
    signal,
    timeout: timeoutSeconds * 1000,
    maxBuffer: Number.POSITIVE_INFINITY,
  };
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(payload);
    const child = execFile(executable, args[payload.hook_event_name], options, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    // hookcage stops reading an event that is too large, and says so in its answer.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Both agents run a tool with the very object that they showed us. */
export function applyRewrite(input: Record<string, unknown>, { updatedInput }: Answer): void {
  if (!updatedInput) return;
  for (const name of Object.keys(input)) delete input[name];
  Object.assign(input, updatedInput);
}

export function textInParts(parts: readonly ContentPart[]): string {
  return parts.flatMap((part) => part.text ?? part.resource?.text ?? []).join("\n");
}

/** A result with the hooks' replacement and comments. `earlier` is the context that hooks gave before the call. */
export function partsAfter(parts: readonly ContentPart[], answer: Answer, earlier: string | undefined): ContentPart[] {
  const { updatedToolOutput: replacement, reason, additionalContext } = answer;
  const asPart = (text: string | undefined): ContentPart[] => (text ? [{ type: "text", text }] : []);
  const images = parts.filter((part) => textInParts([part]) === "" && part.type !== "text");
  const result = replacement === undefined ? parts : [...asPart(replacement), ...images];
  return [...result, ...[reason, earlier, additionalContext].flatMap(asPart)];
}
