import { tryReadText } from "../../base/system/files.ts";
import { programOf } from "../config/handler.ts";
import { codeOf } from "../scripts/own-hook-code.ts";
import type { SandboxRequest } from "./reach/request.ts";
import { NAMES_BORROWER } from "./reach/tool-folders.ts";
import { toolchainsFor } from "./reach/toolchains.ts";

/**
 * Whether a hook's code names /dev/shm, or a package manager that may borrow from the user's cache. A hook often exits
 * early in its first run, so what that run used is not enough to go by.
 */
export function namesServedPlace(request: SandboxRequest): boolean {
  const { hook, locations, environment } = request;
  const files = codeOf({ hookFile: hook.file, handler: hook.handler }, locations, environment.PATH);
  const entry = JSON.stringify(programOf(hook.handler)).replace(/\\[nrt]/g, " ");
  const code = [entry, ...[...new Set(files)].map(tryReadText)].join("\n");
  return code.includes("/dev/shm") || (NAMES_BORROWER.test(code) && toolchainsFor(request).caches.length > 0);
}
