// The hook commands of a small agent, with a line of standard input for each thing that its user types:
//
//   /hooks, /hooks trust, /hooks revoke    list, approve and drop the repository's hooks
//   anything else                          a shell command to put to the hooks; it is never run
//
// Start it in a project with `bun agent.ts`, or `deno run --allow-run --allow-env agent.ts`.
import process from "node:process";
import { createInterface } from "node:readline";
import { Hookcage, HookcageError, type Review, visible, visibleLines } from "hookcage";

const hooks = new Hookcage({ onRecord: ({ type, outcome }) => console.log(`[audit] ${type}: ${outcome}`) });
const session_id = crypto.randomUUID();
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function list(): Promise<void> {
  for (const { scope, state, hooks: entries } of (await hooks.load()).sources) {
    console.log(`${scope}: ${state}`);
    for (const { event, label } of entries) console.log(visible(`  ${event}: ${label}`));
  }
}

/** Everything here is the repository's text, so it passes through `visible` on its way to the terminal. */
function show({ text, files, hooks: entries }: Review): void {
  console.log(visibleLines(text ?? "(no hooks)"));
  for (const file of files) console.log(`${visible(file.path)}:\n${visibleLines(file.text ?? "(not text)")}`);
  for (const what of entries.flatMap(({ unpinned }) => unpinned)) console.log(`not pinned: ${visible(what)}`);
}

async function trust(): Promise<void> {
  for (const review of (await hooks.review()).reviews) {
    show(review);
    console.log("Trust these hooks? [y/N]");
    if ((await lines.next()).value === "y") await hooks.trust(review.digest);
  }
}

async function check(command: string): Promise<void> {
  const event = { hook_event_name: "PreToolUse", session_id, tool_name: "Bash", tool_input: { command } };
  const { decision, reason, notices } = await hooks.dispatch(event, { signal: AbortSignal.timeout(30_000) });
  for (const notice of notices) console.log(visibleLines(notice));
  console.log(visibleLines(`${command}: ${decision} ${reason}`));
}

for await (const line of lines) {
  try {
    if (line === "/hooks") await list();
    else if (line === "/hooks trust") await trust();
    else if (line === "/hooks revoke") await hooks.revoke();
    else await check(line);
  } catch (error) {
    if (!(error instanceof HookcageError)) throw error;
    console.log(visibleLines(error.message));
  }
}
