import { messageOf } from "../../base/errors.ts";
import { count } from "../../base/text/count.ts";
import type { ListedSource } from "../../client/review.ts";
import { describePause, pausedUntil, readSwitches } from "../../core/allowed/switches.ts";
import { sendToSystemLog } from "../../core/audit/system-log.ts";
import type { Source } from "../../core/config/source.ts";
import { approvedFile, assessTrust } from "../../core/trust/assess.ts";
import { whyNotAsApproved } from "../../core/trust/servable.ts";
import { TrustStore } from "../../core/trust/store.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { listSource } from "../list/listing.ts";
import { type HealthCheck, healthProblem, healthWarning, ok } from "./health-check.ts";

export function examineHookFiles(sources: readonly Source[], locations: Locations): HealthCheck[] {
  const until = pausedUntil(readSwitches(locations));
  return [
    ...locations.notices.map((notice) => healthWarning(notice, "Unset it, or point it elsewhere.")),
    ...sources.flatMap((source) => examineSource(source, locations)),
    ...(until ? [healthWarning(describePause(until))] : []),
    examineTrustStore(sources, locations),
  ];
}

function examineSource(source: Source, locations: Locations): HealthCheck[] {
  const listed = listSource(source, locations);
  const skipped = source.file.problems.filter((entry) => entry.skipped).length;
  const malformed = `${source.path} has ${count(skipped, "malformed item")}; the rest still run.`;
  return [
    examineState(listed),
    ...(listed.decisions ?? []).map((decision) => ok(`Your organisation has decided: ${decision}`)),
    ...(source.file.declared.audit?.syslog ? examineSystemLog() : []),
    ...(listed.changed.length > 0 ? examineApprovedVersion(source, locations) : []),
    ...listed.unapprovable.map((cause) => healthWarning(cause)),
    ...(skipped > 0 ? [healthWarning(malformed, "Run: hookcage check")] : []),
  ];
}

function examineSystemLog(): HealthCheck[] {
  return sendToSystemLog([]).map((cause) => healthProblem(cause, "Start the system's log service."));
}

function examineState({ path, state, error, changed, hooks, trustedByOrganisation }: ListedSource): HealthCheck {
  switch (state) {
    case "absent":
      return ok(`There is no ${path}.`);
    case "invalid":
      return healthProblem(`A hook file cannot be used: ${error}`, "Run: hookcage check");
    case "always":
    case "trusted":
      return ok(
        `${path} has ${count(hooks.length, "hook")}${state === "trusted" ? ", approved" : ""}${trustedByOrganisation ? " by your organisation" : ""}.`,
      );
    case "untrusted":
      return healthWarning(`${path} is not trusted, so its hooks are skipped.`, "Run: hookcage trust");
    case "changed":
      return healthWarning(
        `The hooks of ${path} have changed since approval, in ${count(changed.length, "file")}. The last approved version keeps running.`,
        "Run: hookcage trust",
      );
  }
}

/** Reports approved hooks that cannot run. A changed file is only a warning while its approved version still runs. */
function examineApprovedVersion(source: Source, locations: Locations): HealthCheck[] {
  const trust = assessTrust(source, locations);
  if (trust.state !== "changed") return [];
  const { hooks } = approvedFile(trust.approval, source);
  const causes = new Set(
    hooks.flatMap(({ handler }) => whyNotAsApproved({ handler, role: "other" }, trust.code) ?? []),
  );
  return [...causes].map((cause) => healthProblem(`An approved hook cannot run: ${cause}.`, "Run: hookcage trust"));
}

function examineTrustStore(sources: readonly Source[], locations: Locations): HealthCheck {
  const store = new TrustStore(locations);
  try {
    const approvals = sources.flatMap(({ name }) => store.entries(name)).map((entry) => store.read(entry));
    return ok(`The trust store holds ${count(approvals.length, "approval")} of this repository.`);
  } catch (error) {
    return healthProblem(
      `The trust store cannot be read: ${messageOf(error)}`,
      "Start afresh:",
      "hookcage revoke",
      "hookcage trust",
    );
  }
}
