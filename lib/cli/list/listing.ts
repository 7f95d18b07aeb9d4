import { messageOf } from "../../base/errors.ts";
import type { ListedSource } from "../../client/review.ts";
import { choicesFor, choicesInForce } from "../../core/allowed/choices.ts";
import { readSwitches, stateOfSwitch } from "../../core/allowed/switches.ts";
import { mergeGrants } from "../../core/config/grants.ts";
import { labelOf } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import { takeSnapshot } from "../../core/trust/snapshot.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { decisionsOf } from "../output/organisation.ts";
import { stateOf } from "../trust/review.ts";

export function listSource(source: Source, locations: Locations): ListedSource {
  const { scope, path, sha256, file } = source;
  const trust = SCOPES[scope].needsApproval ? assessTrust(source, locations) : undefined;
  const state = stateOf(source, trust);
  const decisions = choicesInForce(scope, locations);
  const switches = readSwitches(locations);
  const isListed = trust?.state === "trusted" && source.preapproved?.includes(trust.approval.digest);
  const listed: ListedSource = {
    scope,
    path,
    state,
    sha256,
    digest: null,
    error: source.error?.message ?? (trust?.state === "unreadable" ? trust.cause : null),
    changed: trust?.state === "changed" ? trust.changed : [],
    unapprovable: [],
    ...(SCOPES[scope].overrulesUser && { decisions: decisionsOf(source) }),
    ...(isListed && { trustedByOrganisation: true }),
    hooks: file.hooks.map((hook) => {
      const choices = choicesFor(hook.handler, decisions);
      const [allowed, wanted] = [mergeGrants(choices.map(({ grants }) => grants)), choices.flatMap((it) => it.wanted)];
      const switched = stateOfSwitch(hook.handler, scope, switches, locations);
      return {
        ...hook,
        label: labelOf(hook.handler),
        ...(Object.keys(allowed).length > 0 && { allowed }),
        ...(choices.some(({ canApprove }) => canApprove) && { canApprove: true as const }),
        ...(wanted.length > 0 && { wanted }),
        ...(switched !== "on" && { switched }),
      };
    }),
    problems: file.problems.map(({ line, column, message }) => ({ line, column, message })),
  };
  if (state === "always" || state === "absent" || state === "invalid") return listed;
  try {
    const { digest, unapprovable } = takeSnapshot(source, locations);
    return { ...listed, digest, unapprovable };
  } catch (error) {
    return { ...listed, state: "invalid", error: messageOf(error) };
  }
}
