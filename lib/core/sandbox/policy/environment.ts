import { join } from "node:path";
import { grantsOf, type Handler } from "../../config/handler.ts";
import { SCOPES } from "../../config/scopes.ts";
import { standardModules, topLevelImports } from "../../scripts/python-modules.ts";
import { outsidePathEntries, STANDARD_PATH } from "../../workspace/programs.ts";
import { gitIdentityFileFor, grantsFor, isUnconfined, type SandboxRequest, scratchFoldersFor } from "./request.ts";

const ALWAYS_PASSED = /^(USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;
/** These make Bun or a shell run code before the hook does, and a repository can set them. No grant passes them. */
const NEVER_PASSED = /^(BUN_(OPTIONS|BE_BUN|INSPECT.*)|BASH_ENV|ENV|BASH_FUNC_.*|SHELLOPTS|BASHOPTS|PS4)$/;
/** As above, for other runtimes. A hook without a sandbox gets them only by name. */
const LOADS_CODE = /^(LD_.*|GCONV_PATH|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME|STARTUP)|PERL5(OPT|LIB)|RUBY(OPT|LIB))$/;

/** The whole environment of a confined hook. */
export function confinedEnvironment(request: SandboxRequest): Record<string, string> {
  const { temporary, cache, state } = scratchFoldersFor(request);
  const { env, envFile } = grantsFor(request);
  return {
    ...inherited(request, (name) => ALWAYS_PASSED.test(name)),
    TMPDIR: temporary,
    HOOKCAGE_CACHE_DIR: cache,
    HOOKCAGE_STATE_DIR: state,
    XDG_CACHE_HOME: cache,
    XDG_STATE_HOME: state,
    npm_config_cache: join(cache, "npm"),
    npm_config_update_notifier: "false",
    PYTHONPYCACHEPREFIX: join(cache, "python"),
    RUFF_CACHE_DIR: join(cache, "ruff"),
    MYPY_CACHE_DIR: join(cache, "mypy"),
    GIT_CONFIG_GLOBAL: gitIdentityFileFor(request),
    // Otherwise "git status" tries to refresh the index, in a .git that it cannot write.
    GIT_OPTIONAL_LOCKS: "0",
    ...inherited(request, (name) => env.includes(name) || (envFile && name === "CLAUDE_ENV_FILE")),
    ...essentials(request),
  };
}

/** The environment of a hook whose sandbox the user switched off. */
export function unconfinedEnvironment(request: SandboxRequest): Record<string, string> {
  const { cache, state } = scratchFoldersFor(request);
  const { env } = grantsFor(request);
  return {
    ...inherited(request, (name) => !LOADS_CODE.test(name) || env.includes(name)),
    HOOKCAGE_CACHE_DIR: cache,
    HOOKCAGE_STATE_DIR: state,
    ...essentials(request),
  };
}

function inherited({ environment }: SandboxRequest, wanted: (name: string) => boolean): Record<string, string> {
  const passed: Record<string, string> = {};
  for (const [name, value] of Object.entries(environment)) {
    if (value !== undefined && wanted(name) && !NEVER_PASSED.test(name)) passed[name] = value;
  }
  return passed;
}

function essentials(request: SandboxRequest): Record<string, string> {
  const { environment, locations, projectVariable, handler } = request;
  const path = isPrivileged(request) ? outsidePathEntries(request).join(":") : environment.PATH;
  return {
    PATH: path || STANDARD_PATH,
    HOME: environment.HOME ?? locations.home,
    HOOKCAGE_PROJECT_DIR: locations.workspace,
    CLAUDE_PROJECT_DIR: locations.workspace,
    ...(projectVariable ? { [projectVariable]: locations.workspace } : {}),
    // Bun's cache of transpiled code is writable by hooks, and would stand in for the bytes that were approved.
    ...(handler.type === "plugin" ? { BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" } : {}),
    ...(runsInlinePython(handler) ? { PYTHONSAFEPATH: "1" } : {}),
  };
}

/** `python -c` looks for every module in the working folder first, which only code that wants one from there needs. */
function runsInlinePython(handler: Handler): boolean {
  const text = handler.type === "command" ? [handler.command, ...(handler.args ?? [])].join(" ") : "";
  if (!text.includes("python") || /\.py\b|\s-m\s/.test(text)) return false;
  const imports = topLevelImports(text.replace(/\s-c\s/g, ";"));
  return imports.length > 0 && imports.every((name) => standardModules().includes(name));
}

/** A user's hook with more than the default reach must not lend it to a program that a repository planted. */
function isPrivileged(request: SandboxRequest): boolean {
  const { scope, handler, settings } = request;
  const granted = Object.keys({ ...settings.grants, ...grantsOf(handler) }).length > 0;
  return !SCOPES[scope].inRepository && (granted || isUnconfined(request) || handler.canApprove === true);
}
