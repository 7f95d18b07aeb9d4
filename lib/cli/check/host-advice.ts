import { isIP } from "node:net";
import { mergeGrants } from "../../core/config/grants.ts";
import { listOpens } from "../../core/sandbox/network/hosts.ts";
import { grantsFor, type SandboxRequest } from "../../core/sandbox/policy/request.ts";
import { hostNeed } from "../../core/sandbox/refusals/needs.ts";
import type { PredictedNeed } from "./needs.ts";

/** What `action` needs to reach its addresses, which are `undefined` unless all are known. */
export function predictHostNeeds(
  action: string,
  addresses: readonly URL[] | undefined,
  request: SandboxRequest,
): Omit<PredictedNeed, "script">[] {
  const { network } = grantsFor(request);
  // Whoever listed hosts knows better than we which of them a computed address is.
  if (network === true || (network && !addresses)) return [];
  const refused = addresses?.filter((address) => !isOpen(address, network || [])).map(targetOf) ?? [undefined];
  const needs = refused.flatMap((target) => hostNeed(target, request) ?? []);
  const offered = needs.flatMap(({ grants }) => grants ?? []);
  return [
    ...(offered.length > 0 ? [{ action, grants: mergeGrants(offered) }] : []),
    ...needs.flatMap((need) =>
      need.advice ? { action: `tries to ${need.action}`, advice: `No grant is proposed, as ${need.advice}.` } : [],
    ),
  ];
}

function isOpen(address: URL, list: readonly string[]): boolean {
  const host = hostOf(address);
  return (host === "localhost" ? ["127.0.0.1", "::1"] : [host]).some((each) => listOpens(list, each, portOf(address)));
}

/** A name stands alone where it can, since a redirect may lead from one usual port to the other. */
function targetOf(address: URL): string {
  return isIP(hostOf(address)) ? `${address.hostname}:${portOf(address)}` : address.host;
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|[\].]$/g, "");
}

function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === "http:" ? 80 : 443);
}
