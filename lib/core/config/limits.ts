// An organisation's caps on what every other hook file may ask for.
import type { Position } from "../../base/jsonc/parse.ts";
import type { Declarations } from "./declarations.ts";
import { warning } from "./diagnostic.ts";
import type { HookFile } from "./hook-file.ts";

export type Limits = NonNullable<Declarations["limits"]>;

/** A hook without a sandbox would have all of the network, so a cap on that keeps the sandbox on too. */
export function forbidsSandboxOff({ sandboxOff, network = true }: Limits): boolean {
  return sandboxOff === false || network !== true;
}

/** Takes from a file what the limits forbid, and says so among its problems. The network is capped at each run. */
export function limitFile(file: HookFile, limits: Limits): HookFile {
  const problems = [...file.problems];
  const tell = (what: string, { line, column }: Position, event?: string): void => {
    const diagnostic = warning("limited", `${what} is ignored: your organisation does not allow it`, "Remove it.");
    problems.push({ line, column, event, ...diagnostic, skipped: false });
  };
  const hooks = file.hooks.map((hook) => {
    const handler = { ...hook.handler };
    if (handler.canApprove && limits.canApprove === false) {
      tell('"canApprove"', hook, hook.event);
      delete handler.canApprove;
    }
    if (handler.sandbox === "off" && forbidsSandboxOff(limits)) {
      tell('"sandbox": "off"', hook, hook.event);
      delete handler.sandbox;
    }
    return { ...hook, handler };
  });
  const confinesAll = file.settings.backend === "off" && forbidsSandboxOff(limits);
  if (confinesAll) tell('"sandbox": "off"', { line: 1, column: 1 });
  return { ...file, hooks, problems, settings: confinesAll ? { ...file.settings, backend: "auto" } : file.settings };
}

/** What a `network` grant and a cap on it both open. */
export function limitNetwork(
  asked: boolean | readonly string[],
  cap: boolean | readonly string[] = true,
): boolean | readonly string[] {
  if (cap === true || asked === false) return asked;
  const both = asked === true ? cap || [] : asked.flatMap((one) => (cap || []).flatMap((other) => overlap(one, other)));
  return both.length > 0 && [...new Set(both)];
}

/** The narrower name and the narrower port of two entries such as `*.example.com` and `api.example.com:443`. */
function overlap(one: string, other: string): string[] {
  const split = (entry: string): string[] => /^(.*?)\.?(:\d+)?$/.exec(entry.toLowerCase())?.slice(1) ?? [];
  const [[name = "", port], [otherName = "", otherPort]] = [split(one), split(other)];
  const covers = (wide: string, narrow: string): boolean =>
    wide === narrow ||
    (wide === "localhost" && ["127.0.0.1", "[::1]"].includes(narrow)) ||
    (wide.startsWith("*.") && narrow.endsWith(wide.slice(1)) && !/^[\d.]+$/.test(narrow));
  const host = covers(name, otherName) ? otherName : covers(otherName, name) ? name : undefined;
  return host && (!port || !otherPort || port === otherPort) ? [host + (port ?? otherPort ?? "")] : [];
}
