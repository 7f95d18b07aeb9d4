import { tryReadText } from "../../base/system/files.ts";
import { kernelAbiVersion } from "../../base/system/restrict.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import { bwrapVersion, probeBwrap, rememberProbe } from "../../core/sandbox/bwrap/probe.ts";
import type { Backend } from "../../core/sandbox/cage/backend.ts";
import { INSTALL_ADVICE } from "../../core/sandbox/choose.ts";
import { usableAbi } from "../../core/sandbox/landlock/backend.ts";
import { findTrustedProgram } from "../../core/workspace/programs.ts";
import { bwrapAdvice } from "./bwrap-advice.ts";
import { type HealthCheck, healthProblem, healthWarning, ok } from "./health-check.ts";
import { tryBackend } from "./trial.ts";

export interface BackendReport {
  readonly name: Backend["name"];
  readonly works: boolean;
  readonly abi?: number;
  /** Always empty, since each backend enforces the whole policy. */
  readonly gaps?: readonly string[];
  readonly supervised?: boolean;
}

interface Examined {
  readonly report: BackendReport;
  readonly findings: readonly HealthCheck[];
}

const WITHOUT_SUPERVISOR = {
  landlock: "Hooks get less: they can rewrite the workspace's files, but not add or remove any. See docs/sandbox.md.",
  bwrap: "Hooks get less: the workspace is read-only. See docs/sandbox.md.",
} as const;

export async function examineSandbox(
  request: SandboxRequest,
): Promise<{ backends: BackendReport[]; findings: HealthCheck[] }> {
  const examined = [await examineLandlock(request), await examineBwrap(request)];
  const backends = examined.map(({ report }) => report);
  return { backends, findings: [...examined.flatMap(({ findings }) => findings), ...conclude(backends, request)] };
}

async function examineLandlock(request: SandboxRequest): Promise<Examined> {
  const abi = usableAbi(request.settings);
  const capped = (abi?.version ?? 0) < kernelAbiVersion();
  if (!abi) {
    const finding = capped
      ? healthWarning("Landlock is switched off by your user file.", 'Remove "landlockAbi" from it.')
      : healthWarning(
          "This kernel offers no Landlock.",
          'It takes Linux 5.13 or later, with "landlock" in the lsm= boot option.',
        );
    return { report: { name: "landlock", works: false }, findings: [finding] };
  }
  const title = `Landlock (ABI ${abi.version}${capped ? ", capped by your user file" : ""})`;
  const { report, findings } = await examineByTrial("landlock", title, request);
  return { report: { ...report, abi: abi.version }, findings };
}

async function examineBwrap(request: SandboxRequest): Promise<Examined> {
  const report = { name: "bwrap", works: false } as const;
  const bwrap = findTrustedProgram("bwrap", request);
  if (!bwrap) {
    const fix = "With bubblewrap, a hook also gets a /tmp of its own. On Debian or Ubuntu:";
    return { report, findings: [healthWarning("bwrap is not installed.", fix, "sudo apt install bubblewrap")] };
  }
  const cause = probeBwrap(bwrap);
  rememberProbe(bwrap, request.locations.stateFolder, cause === undefined);
  if (cause === undefined) {
    const { report, findings } = await examineByTrial("bwrap", `bwrap (${bwrap})`, request);
    const unused =
      request.settings.backend === "landlock" ? [ok("Hooks do not use it, as your user file chooses Landlock.")] : [];
    return { report, findings: [...findings, ...unused] };
  }
  if (cause.includes("--ro-bind-fd")) {
    const message = `${bwrap} is too old (${bwrapVersion(bwrap)}): it cannot mount by handle.`;
    return { report, findings: [healthWarning(message, "Upgrade bubblewrap to 0.12 or later.")] };
  }
  const sysctl = (name: string): string | undefined => tryReadText(`/proc/sys/${name.replaceAll(".", "/")}`)?.trim();
  return { report, findings: [healthWarning(`${bwrap} cannot start: ${cause}`, ...bwrapAdvice(bwrap, sysctl))] };
}

async function examineByTrial(name: Backend["name"], title: string, request: SandboxRequest): Promise<Examined> {
  const { plugin, command, noSupervisor } = await tryBackend(name, request);
  const report = { name, works: !plugin || !command, gaps: [], supervised: !noSupervisor };
  const stricter = noSupervisor
    ? [healthWarning(`No supervisor can run under ${name}: ${noSupervisor}.`, WITHOUT_SUPERVISOR[name])]
    : [];
  if (!plugin && !command) return { report, findings: [ok(`${title} confined a plugin and a command.`), ...stricter] };
  const findings = [
    plugin ? healthWarning(`${title} cannot run a plugin: ${plugin}`) : ok(`${title} confined a plugin.`),
    command ? healthWarning(`${title} cannot run a command: ${command}`) : ok(`${title} confined a command.`),
    ...stricter,
  ];
  return { report, findings };
}

function conclude(backends: readonly BackendReport[], { settings, locations }: SandboxRequest): HealthCheck[] {
  const { backend } = settings;
  const working = backends.filter(({ works }) => works).map(({ name }) => name);
  const setting = `"sandbox" in ${locations.userFile}`;
  if (backend === "off") {
    return [
      healthWarning(
        "The sandbox is off: every hook runs with all of your rights.",
        `To confine them, remove ${setting}.`,
      ),
    ];
  }
  if (working.length === 0) {
    const message = "No sandbox works on this system. Hooks do not run, and calls that a guard should see are held.";
    return [
      healthProblem(
        message,
        `${INSTALL_ADVICE}. To run hooks with all of your rights instead, set ${setting} to "off".`,
      ),
    ];
  }
  if (backend === "auto" || working.includes(backend)) return [];
  return [
    healthProblem(`Your user file insists on ${backend}, so hooks do not run.`, `Remove "backend" from ${setting}.`),
  ];
}
