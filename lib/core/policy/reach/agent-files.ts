import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { isRecord } from "../../../base/json.ts";
import { close, open, readSome } from "../../../base/system/descriptor.ts";
import { lstat } from "../../../base/system/files.ts";
import { O_NONBLOCK, O_RDONLY } from "../../../base/system/kernel.ts";
import type { Tracer } from "../../../base/system/trace.ts";
import type { SandboxRequest } from "./request.ts";

/**
 * Where agents keep a session's subagent transcripts, long tool results, plans and tasks. Relative to the transcript's
 * folder, with `ID` for the session's id.
 */
const SESSION_FOLDERS = ["ID", "../ID", "../tool-outputs/session-ID", "../../tasks/ID"];
/** One folder holds the plans of all sessions. A session's plan is named after the `slug` in its transcript. */
const PLANS = "../../plans";
const TRANSCRIPT_TAIL = 1 << 16;

/** Where a test case or a replay puts the transcript that its hooks may read. */
export function testTranscriptIn(sessionFolder: string): string {
  return join(sessionFolder, "transcript.jsonl");
}

/** The agent's files for this session. A transcript must be `.jsonl`, so an event cannot pass off a key file as one. */
export function agentFiles({ event, isTest, trial, sessionFolder }: SandboxRequest, trace: Tracer): string[] {
  // A case could name any session's transcript. So a test opens only the one that we wrote for it.
  if (isTest && !trial) return [testTranscriptIn(sessionFolder)].filter((path) => lstat(path)?.isFile());
  const transcript = (path: unknown): string[] => {
    const { kind, path: real } = trace(typeof path === "string" && isAbsolute(path) ? resolve(path) : "/");
    return kind === "file" && real.endsWith(".jsonl") ? [resolve(String(path))] : [];
  };
  const [main] = transcript(event.transcript_path);
  const others = transcript(event.agent_transcript_path);
  const id = event.session_id;
  if (main === undefined || typeof id !== "string" || !/^\w[\w-]*$/.test(id))
    return [...(main ? [main] : []), ...others];

  const folder = dirname(main);
  const plans = join(folder, PLANS);
  const named = [event.tool_input, event.tool_response]
    .filter(isRecord)
    .flatMap((it) => [it.planFilePath, it.filePath]);
  const planFiles = (): string[] => [
    ...slugIn(main, trace).map((slug) => join(plans, `${slug}.md`)),
    ...(event.tool_name === "ExitPlanMode"
      ? named.map(String).filter((path) => path === join(plans, basename(path)))
      : []),
  ];
  // Links are left out, since they could lead anywhere.
  const beside = [
    ...SESSION_FOLDERS.map((name) => join(folder, name.replace("ID", id))).filter((path) => lstat(path)?.isDirectory()),
    ...(trace(plans).kind === "folder" ? planFiles().filter((path) => lstat(path)?.isFile()) : []),
  ];
  return [main, ...others, ...beside];
}

/** The last `slug` near the end of a transcript. */
function slugIn(transcript: string, trace: Tracer): string[] {
  const descriptor = open(transcript, O_RDONLY | O_NONBLOCK);
  if (descriptor < 0) return [];
  const buffer = Buffer.allocUnsafe(TRANSCRIPT_TAIL);
  const size = lstat(trace(transcript).path)?.size ?? 0;
  const tail = buffer.subarray(0, Math.max(0, readSome(descriptor, buffer, Math.max(0, size - buffer.length))));
  close(descriptor);
  const at = tail.lastIndexOf('"slug":"');
  return at < 0 ? [] : (/^"slug":"([\w-]+)"/.exec(tail.toString("utf8", at, at + 256))?.slice(1) ?? []);
}
