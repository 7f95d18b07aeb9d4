import { type Handler, timeoutOf } from "../../core/config/handler.ts";
import type { SandboxPreview } from "../../core/policy/preview.ts";

const WORKSPACE = {
  none: "no workspace, as it holds your home folder",
  read: "reads the workspace",
  write: "writes the workspace",
  full: "writes the workspace and its protected paths",
} as const;

/** A hook's confinement in one line. It names paths and variables as the hook file spells them. */
export function describeSandbox({
  backend,
  abi,
  workspace,
  network,
  hosts,
  git,
  read,
  write,
  env,
  sockets,
  helpers,
  supervised,
}: SandboxPreview): string {
  if (backend === "off") return "none: it runs with all of your rights";
  if (backend === "in-process") return "none needed: a built-in that only decides, inside hookcage";
  const listed = (verb: string, names: readonly string[] = []): string[] =>
    names.length > 0 ? [`${verb} ${names.join(", ")}`] : [];
  return [
    ...(backend ? [abi ? `${backend} ABI ${abi}` : backend] : []),
    ...(workspace ? [WORKSPACE[workspace]] : []),
    ...(git ? ["stages and commits"] : []),
    network ? "network" : (listed("connects to", hosts)[0] ?? "no network"),
    ...listed("reads", read),
    ...listed("writes", write),
    ...listed("sees", env),
    ...listed("uses the socket", sockets),
    ...(helpers ? ["keeps helpers running"] : []),
    ...(supervised === false ? ["stricter, as no supervisor can run"] : []),
  ].join("; ");
}

export function describeLimits(handler: Handler): string {
  const failure = handler.onFailure === "block" ? "a failure blocks" : "a failure is a notice";
  return `timeout ${timeoutOf(handler)} s; ${handler.async ? "async, so it cannot block" : failure}`;
}
