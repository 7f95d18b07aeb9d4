import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadBuiltin } from "../../../plugins/index.ts";
import { messageOf } from "../../base/errors.ts";
import { makePrivateFolder, realPath } from "../../base/system/files.ts";
import type { EventContext } from "../../core/config/context.ts";
import { makeEventContext } from "../../core/config/context.ts";
import type { Handler } from "../../core/config/handler.ts";
import { resolveHook } from "../../core/config/resolved-hook.ts";
import { runJob } from "../../core/engine/run-job.ts";
import { whyNoSupervisor } from "../../core/policy/cage-for.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import type { Backend } from "../../core/sandbox/cage/backend.ts";
import { statePath } from "../../core/state/layout.ts";
import { removeTree } from "../../core/state/old-sessions.ts";
import { outsidePathEntries } from "../../core/workspace/programs.ts";
import { mainFileOf } from "../common/workspace.ts";

// Each hook tries to read two files, and prints the name of each that it could. If confined, it reads only "granted".
const COMMAND = 'for file in ./granted "$HOME/private"; do read -r name < "$file" && echo "$name"; done; exit 0';
const PLUGIN = `export default async () => {
  for (const file of ["./granted", process.env.HOME + "/private"]) {
    await Bun.file(file).text().then((name: string) => console.log(name.trim()), () => {});
  }
};`;

/** Why a plugin, a command or the supervisor failed under a backend. `undefined` for each that worked. */
export type SandboxTrial = Readonly<Record<Handler["type"] | "noSupervisor", string | undefined>>;

/** Runs a plugin and a command of our own under one backend, as an event would, in a home and workspace made for it. */
export async function tryBackend(backend: Backend["name"], real: SandboxRequest): Promise<SandboxTrial> {
  const root = makeTrialFolder(real.locations.stateFolder);
  try {
    const context = furnish(root, backend, real);
    return {
      plugin: await attempt({ type: "plugin", path: "trial.ts", timeout: 20 }, context),
      command: await attempt({ type: "command", command: COMMAND, timeout: 20 }, context),
      noSupervisor: whyNoSupervisor({ ...real, ...context }),
    };
  } finally {
    removeTree(root);
  }
}

/** Tries the state folder, then the temporary folder: a broken or bare system may lack either. */
function makeTrialFolder(stateFolder: string): string {
  try {
    makePrivateFolder(stateFolder);
    return realPath(mkdtempSync(statePath(stateFolder, "doctor")));
  } catch {
    return realPath(mkdtempSync(join(tmpdir(), "hookcage-doctor-")));
  }
}

function furnish(root: string, backend: Backend["name"], real: SandboxRequest): EventContext {
  const [home, workspace, stateFolder] = [join(root, "home"), join(root, "workspace"), join(root, "state")];
  for (const folder of [home, workspace]) mkdirSync(folder);
  writeFileSync(join(workspace, "granted"), "granted\n");
  writeFileSync(join(home, "private"), "private\n");
  return makeEventContext("Notification", {
    locations: { home, workspace, repository: workspace, stateFolder, userFile: join(home, "hooks.json"), notices: [] },
    settings: { ...real.settings, backend, grants: {} },
    // Filter PATH against the real workspace, so that a bwrap supplied by the repository is not used.
    environment: { HOME: home, PATH: outsidePathEntries(real).join(":") },
  });
}

async function attempt(handler: Handler, context: EventContext): Promise<string | undefined> {
  const entry = join(context.locations.workspace, "trial.ts");
  const code =
    handler.type === "plugin" ? { entry, modules: [{ path: entry, source: PLUGIN, imports: [] }] } : undefined;
  const hook = resolveHook(
    { event: "Notification", matcher: "", handler, line: 1, column: 1 },
    mainFileOf("user"),
    context,
  );
  try {
    const job = { hook, event: { hook_event_name: hook.event }, code };
    const { stdout, stderr, exitCode, signal } = (await runJob(job, context, { loadBuiltin })).run.result;
    if (stdout.text === "granted\n") return undefined;
    if (stdout.text.includes("private")) return "it let a hook read a file that was not granted";
    return stderr.text.trim() || `a hook ended with ${signal ?? `exit code ${exitCode}`} and read nothing`;
  } catch (error) {
    return messageOf(error);
  }
}
