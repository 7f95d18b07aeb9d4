import { isWithin } from "../../../base/system/paths.ts";
import { PACK_DATA, PACK_ROOT } from "../../config/handler.ts";
import { optionVariablesOf } from "../../hosts/claude/plugin-options.ts";
import { STORE_VARIABLES } from "../../state/layout.ts";
import { outsidePathEntries, STANDARD_PATH } from "../../workspace/programs.ts";
import { gitCopyFor } from "./git.ts";
import { passesForNetwork } from "./network-settings.ts";
import { pythonVariables } from "./python-path.ts";
import { packDataFor, privateFoldersFor, type SandboxRequest, storesFor } from "./request.ts";
import { toolchainsFor } from "./toolchains.ts";

const ALWAYS_PASSED = /^(USER|LOGNAME|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM)$/;
/** These only say where a socket is. With them a program tries that socket, so that the user hears of the refusal. */
const NAMES_SOCKET = /^(DBUS_SESSION_BUS_ADDRESS|DISPLAY|SSH_AUTH_SOCK|TMUX|TMUX_PANE|WAYLAND_DISPLAY)$/;
/** These make Bun or a shell run code before the hook does, and a repository can set them. No grant passes them. */
const NEVER_PASSED = /^(BUN_(OPTIONS|BE_BUN|INSPECT.*|BYTECODE_.*)|BASH_ENV|ENV|BASH_FUNC_.*|SHELLOPTS|BASHOPTS|PS4)$/;
/** These make other runtimes load code. Even a hook without a sandbox gets them only through an `env` grant. */
const LOADS_CODE = /^(LD_.*|GCONV_PATH|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME|STARTUP)|PERL5(OPT|LIB)|RUBY(OPT|LIB))$/;

/** After a commit, git may start a repack in the background, which would be killed halfway when the hook ends. */
const NO_GIT_UPKEEP = { GIT_CONFIG_PARAMETERS: "'maintenance.auto=false' 'gc.auto=0'" };

/** The whole environment of a confined hook. */
export function confinedEnvironment(request: SandboxRequest): Record<string, string> {
  const { temporary, cache, state, toolCache } = privateFoldersFor(request);
  const { env, envFile, network, git, sockets = [], helpers } = request.hook.grants;
  const runtimeFolder = request.environment.XDG_RUNTIME_DIR;
  const usesRuntimeFolder = runtimeFolder && sockets.some((path) => isWithin(path, runtimeFolder));
  return {
    // Without SHELL, bash queries the user database at every start. Only a system shell passes: a repository can set
    // the variable, and programs run it.
    SHELL: /^(\/usr)?\/bin\/\w+$/.exec(request.environment.SHELL ?? "")?.[0] ?? "/bin/sh",
    ...inherited(
      request,
      (name) => ALWAYS_PASSED.test(name) || NAMES_SOCKET.test(name) || passesForNetwork(name, network),
    ),
    TMPDIR: temporary,
    HOOKCAGE_CACHE_DIR: cache,
    HOOKCAGE_STATE_DIR: state,
    XDG_STATE_HOME: state,
    ...(usesRuntimeFolder ? { XDG_RUNTIME_DIR: runtimeFolder } : {}),
    ...toolCacheVariables(toolCache),
    ...toolchainsFor(request).variables,
    // uvx takes a lock in this folder, so it must be writable.
    UV_TOOL_DIR: `${toolCache}/uv-tools`,
    npm_config_update_notifier: "false",
    YARN_ENABLE_TELEMETRY: "0",
    // A daemon would be ended with the hook.
    ...(helpers ? {} : { GRADLE_OPTS: "-Dorg.gradle.daemon=false" }),
    GIT_CONFIG_GLOBAL: gitCopyFor(request),
    GIT_CONFIG_NOSYSTEM: "1",
    // Otherwise "git status" tries to refresh the index, in a .git that it cannot write.
    GIT_OPTIONAL_LOCKS: "0",
    ...(git === "write" ? NO_GIT_UPKEEP : {}),
    // With no network, retries would only delay the notice of the refusal.
    ...(network ? {} : { UV_HTTP_RETRIES: "0", PIP_RETRIES: "0" }),
    // npm falls back on its cache only after its last retry, which takes over a minute.
    ...(network === true ? {} : { npm_config_fetch_retries: "0" }),
    ...inherited(request, (name) => env.includes(name) || (envFile && name === "CLAUDE_ENV_FILE")),
    ...essentials(request),
  };
}

/** Whether a hook lacks a variable that a grant would pass to it. */
export function isWithheldVariable(name: string, request: SandboxRequest): boolean {
  return !NEVER_PASSED.test(name) && !(name in confinedEnvironment({ ...request, environment: { [name]: "set" } }));
}

/** The variables that the agent has and the hook lacks, and that a grant would pass. */
export function withheldVariables(request: SandboxRequest): string[] {
  const passed = confinedEnvironment(request);
  return Object.keys(inherited(request, (name) => !(name in passed)));
}

/** Whether a variable can make a runtime load code. A repository can set it. */
export function loadsCode(name: string): boolean {
  return LOADS_CODE.test(name);
}

/** Moves tools' code caches to `folder`. Caches that cannot be moved out of the shared `TMPDIR` are switched off. */
function toolCacheVariables(folder: string): Record<string, string> {
  return {
    XDG_CACHE_HOME: folder,
    npm_config_cache: `${folder}/npm`,
    PYTHONPYCACHEPREFIX: `${folder}/python`,
    RUFF_CACHE_DIR: `${folder}/ruff`,
    MYPY_CACHE_DIR: `${folder}/mypy`,
    NODE_COMPILE_CACHE: `${folder}/node-compile`,
    V8_COMPILE_CACHE_CACHE_DIR: `${folder}/v8-compile`,
    BABEL_CACHE_PATH: `${folder}/babel.json`,
    BUN_INSTALL_CACHE_DIR: `${folder}/bun-install`,
    // Where bunx installs what it runs.
    BUN_TMPDIR: folder,
    TSX_DISABLE_CACHE: "1",
    JITI_FS_CACHE: "false",
    JITI_CACHE: "false",
  };
}

/** The environment of a hook whose sandbox the user switched off. */
export function unconfinedEnvironment(request: SandboxRequest): Record<string, string> {
  const { cache, state } = privateFoldersFor(request);
  const { env } = request.hook.grants;
  return {
    ...inherited(request, (name) => !LOADS_CODE.test(name) || env.includes(name)),
    HOOKCAGE_CACHE_DIR: cache,
    HOOKCAGE_STATE_DIR: state,
    ...pythonVariables(request, []),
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
  const { environment, locations, projectVariable } = request;
  const { handler } = request.hook;
  const path = request.hook.needsTrustedPath ? outsidePathEntries(request).join(":") : environment.PATH;
  const stores = storesFor(request);
  return {
    ...(stores && { [STORE_VARIABLES.session]: stores.session, [STORE_VARIABLES.workspace]: stores.workspace }),
    PATH: path || STANDARD_PATH,
    HOME: environment.HOME ?? locations.home,
    HOOKCAGE_PROJECT_DIR: locations.workspace,
    CLAUDE_PROJECT_DIR: locations.workspace,
    ...(projectVariable ? { [projectVariable]: locations.workspace } : {}),
    ...(handler.pack ? { [PACK_ROOT]: handler.pack.folder, [PACK_DATA]: packDataFor(request) ?? "" } : {}),
    ...(handler.pack && handler.type === "command" ? optionVariablesOf(handler.pack.folder, locations.home) : {}),
    // Hooks can write Bun's cache of transpiled code, and Bun would run a cached file instead of the approved bytes.
    ...(handler.type === "plugin" ? { BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" } : {}),
  };
}
