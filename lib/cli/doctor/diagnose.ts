import { messageOf } from "../../base/errors.ts";
import type { Source } from "../../core/config/source.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import { examineAgents } from "./agents.ts";
import { examineEngines } from "./engines.ts";
import { type Area, type HealthCheck, healthProblem } from "./health-check.ts";
import { examineHookFiles } from "./hook-files.ts";
import { examinePermissions } from "./permissions.ts";
import { type BackendReport, examineSandbox } from "./sandbox.ts";
import { examineShells } from "./shell-noise.ts";

export interface Diagnosis {
  /** Whether no finding is a problem. */
  readonly ok: boolean;
  readonly workspace: string;
  readonly backends: readonly BackendReport[];
  readonly findings: readonly (Required<HealthCheck> & { readonly area: Area })[];
}

/** Examines everything that hooks depend on. `request` stands for any hook in this workspace. */
export async function diagnose(sources: readonly Source[], request: SandboxRequest): Promise<Diagnosis> {
  const { locations, environment } = request;
  const backends: BackendReport[] = [];
  const examinations: Record<Area, () => HealthCheck[] | Promise<HealthCheck[]>> = {
    async sandbox() {
      const examined = await examineSandbox(request);
      backends.push(...examined.backends);
      return examined.findings;
    },
    engine: () => examineEngines(request),
    hooks: () => examineHookFiles(sources, locations),
    files: () => examinePermissions(locations),
    shell: () => examineShells(request),
    agents: () => examineAgents({ locations, sources, environment, executable: process.execPath }),
  };

  const findings: Diagnosis["findings"][number][] = [];
  for (const area of Object.keys(examinations) as Area[]) {
    // This is the command for a broken machine, so one examination that fails must not end the others.
    const found = await Promise.try(examinations[area]).catch((error) => [
      healthProblem(`This could not be examined: ${messageOf(error)}`, "Fix that, then run: hookcage doctor"),
    ]);
    findings.push(...found.map(({ fix = "", commands = [], ...finding }) => ({ area, ...finding, fix, commands })));
  }
  return {
    ok: findings.every(({ status }) => status !== "problem"),
    workspace: locations.workspace,
    backends,
    findings,
  };
}
