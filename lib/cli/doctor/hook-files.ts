import { messageOf } from "../../base/errors.ts";
import { count } from "../../base/text/count.ts";
import type { Source } from "../../core/config/sources.ts";
import { TrustStore } from "../../core/trust/store.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { listSource } from "../list/listing.ts";
import { type HealthCheck, ok, problem, warning } from "./health-check.ts";

export function examineHookFiles(sources: readonly Source[], locations: Locations): HealthCheck[] {
  return [
    ...locations.notices.map((notice) => warning(notice, "Unset it, or point it elsewhere.")),
    ...sources.flatMap((source) => examineSource(source, locations)),
    examineTrustStore(sources, locations),
  ];
}

function examineSource(source: Source, locations: Locations): HealthCheck[] {
  const { path, state, error, hooks } = listSource(source, locations);
  const skipped = source.file.problems.filter((entry) => entry.skipped).length;
  const malformed =
    skipped > 0
      ? [warning(`${path} has ${count(skipped, "malformed item")}; the rest still run.`, "Run: hookcage check")]
      : [];
  switch (state) {
    case "absent":
      return [ok(`There is no ${path}.`)];
    case "invalid":
      return [problem(`A hook file cannot be used: ${error}`, "Run: hookcage check")];
    case "always":
    case "trusted":
      return [
        ok(`${path} has ${count(hooks.length, "hook")}${state === "trusted" ? ", approved" : ""}.`),
        ...malformed,
      ];
    case "untrusted":
      return [warning(`${path} is not trusted, so its hooks are skipped.`, "Run: hookcage trust"), ...malformed];
    case "changed":
      return [problem(`${path} or a file it pins has changed since approval.`, "Run: hookcage trust"), ...malformed];
  }
}

function examineTrustStore(sources: readonly Source[], locations: Locations): HealthCheck {
  const store = new TrustStore(locations);
  try {
    const approvals = sources.flatMap(({ name }) => store.entries(name)).map((entry) => store.read(entry));
    return ok(`The trust store holds ${count(approvals.length, "approval")} of this repository.`);
  } catch (error) {
    return problem(
      `The trust store cannot be read: ${messageOf(error)}`,
      "Start afresh:",
      "hookcage revoke",
      "hookcage trust",
    );
  }
}
