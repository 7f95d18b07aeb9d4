import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import { type HostStatus, type Inspection, type InstallProblemKind, installStatusOf } from "../install/status.ts";
import { type HealthCheck, healthWarning, ok } from "./health-check.ts";
import { examineInventory } from "./inventory.ts";

/** A finding is a problem when hookcage is installed for an agent, but the agent may not be calling it. */
const STATUSES: Readonly<Record<InstallProblemKind, HealthCheck["status"]>> = {
  missing: "warning",
  unsubscribed: "warning",
  "native-hooks": "warning",
  "slow-start": "warning",
  unreadable: "problem",
  stale: "problem",
  unapproved: "problem",
  "switched-off": "problem",
};

export function examineAgents(inspection: Inspection): HealthCheck[] {
  const found = INSTALLABLE.map((agent) => installStatusOf(agent, inspection)).filter(({ found }) => found);
  if (found.length > 0) return found.flatMap(describe);
  return [healthWarning("No agent was found, so nothing calls hookcage.", "Once you have one, run: hookcage install")];
}

function describe({ agent, path, registration, findings, inventory }: HostStatus): HealthCheck[] {
  const faults = findings.map(({ kind, message, fix }) => ({ status: STATUSES[kind], message, fix }));
  const works = registration !== "none" && faults.every(({ status }) => status !== "problem");
  const calls = works ? [ok(`${agent.title} calls hookcage, from ${path}.`)] : [];
  return [...calls, ...faults, ...examineInventory(agent, inventory)];
}
