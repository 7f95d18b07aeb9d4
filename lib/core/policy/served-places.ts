import { tryReadText } from "../../base/system/files.ts";
import { programOf } from "../config/handler.ts";
import { codeOf } from "../scripts/own-hook-code.ts";
import type { SandboxRequest } from "./reach/request.ts";
import { NAMES_SERVED_TOOL } from "./reach/tool-table.ts";
import { toolchainsFor } from "./reach/toolchains.ts";

/**
 * Whether a hook's code names a folder or a tool that the supervisor has to serve. A hook often exits early in its first
 * run, so what that run used is not enough to go by.
 */
export function namesServedPlace(request: SandboxRequest, backend: string): boolean {
  const { hook, locations, environment } = request;
  const files = codeOf({ hookFile: hook.file, handler: hook.handler }, locations, environment.PATH);
  const entry = JSON.stringify(programOf(hook.handler)).replace(/\\[nrt]/g, " ");
  const code = [entry, ...[...new Set(files)].map(tryReadText)].join("\n");
  const { caches, served } = toolchainsFor(request);
  const namesTmp = backend === "landlock" && /(?<![\w/.])\/tmp\b/.test(code.replaceAll(locations.home, "~"));
  return code.includes("/dev/shm") || namesTmp || (NAMES_SERVED_TOOL.test(code) && caches.length + served.size > 0);
}
