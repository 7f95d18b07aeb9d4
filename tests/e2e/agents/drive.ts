import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { SYSTEM_PATH } from "../../support/world.ts";
import { startMockModel } from "./mock-model.ts";

if (!process.env.HOSTS_PREFIX || Object.keys(networkInterfaces()).some((name) => name !== "lo")) {
  throw new Error("Real clients run only in a namespace with no network. Run: bun run test:hosts");
}

const MODULES = join(process.env.HOSTS_PREFIX, "node_modules");
const PLATFORM = `linux-${process.arch}`;
const KEY = "dummy-key-for-the-mock";
const PROMPT = "Do the task";

export const patch = (...lines) => ({
  name: "apply_patch",
  input: ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n"),
});

function addSettings(world, file, settings) {
  world.write(file, { ...(world.exists(file) && JSON.parse(world.read(file))), ...settings });
}

/** For each client: its own tool calls, and how to start it unattended with every tool allowed. */
export const CLIENTS = {
  claude: {
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
    start: (_world, url, { prompt = PROMPT }) => ({
      argv: [
        `${MODULES}/@anthropic-ai/claude-code-${PLATFORM}/claude`,
        ...["-p", prompt, "--output-format", "stream-json", "--verbose"],
        ...["--permission-mode", "default", "--allowedTools", "Bash,Read,Write,Edit,Skill"],
      ],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    }),
  },
  codex: {
    shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
    write: (path, content) => patch(`*** Add File: ${path}`, `+${content.trimEnd()}`),
    start: (_world, url, { bypassHookTrust = true }) => ({
      argv: [
        ...[`${MODULES}/.bin/codex`, "exec", PROMPT, "--skip-git-repo-check", "-s", "workspace-write", "--trust"],
        ...["-m", "gpt-5.5", "-c", "model_provider=mock", "-c", "analytics.enabled=false", "-c"],
        `model_providers.mock={ name = "mock", base_url = "${url}/v1", wire_api = "responses", env_key = "MOCK_KEY" }`,
        ...(bypassHookTrust ? ["--dangerously-bypass-hook-trust"] : []),
      ],
      env: { MOCK_KEY: KEY },
    }),
  },
  gemini: {
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    start(world, url) {
      const login = { security: { auth: { selectedType: "gemini-api-key" } } };
      addSettings(world, "~/.gemini/settings.json", { ...login, privacy: { usageStatisticsEnabled: false } });
      return {
        argv: [`${MODULES}/.bin/gemini`, "-m", "gemini-2.5-pro", "-p", PROMPT, "--approval-mode", "yolo"],
        env: {
          GOOGLE_GEMINI_BASE_URL: url,
          GEMINI_API_KEY: KEY,
          GEMINI_CLI_NO_RELAUNCH: "true",
          GEMINI_CLI_TRUST_WORKSPACE: "true",
        },
      };
    },
  },
  copilot: {
    shell: (command) => ({ name: "bash", input: { command, description: "Run a command" } }),
    write: (path, file_text) => ({ name: "create", input: { path, file_text } }),
    start: (_world, url) => ({
      argv: [`${MODULES}/@github/copilot-${PLATFORM}/copilot`, "-p", PROMPT, "--allow-all-tools"],
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: KEY,
        COPILOT_MODEL: "gpt-4.1",
        // Copilot would otherwise unpack 240 MB into every scratch home.
        XDG_CACHE_HOME: join(process.env.HOSTS_PREFIX, "cache"),
      },
    }),
  },
  qwen: {
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    start(world, url) {
      addSettings(world, "~/.qwen/settings.json", { privacy: { usageStatisticsEnabled: false } });
      return {
        argv: [`${MODULES}/.bin/qwen`, "--auth-type", "openai", "-p", PROMPT, "--approval-mode", "yolo"],
        env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: "mock", QWEN_CODE_NO_RELAUNCH: "true" },
      };
    },
  },
  droid: {
    shell: (command) => ({
      name: "Execute",
      input: { command, summary: "Run", riskLevel: "low", riskLevelReason: "A test" },
    }),
    write: (file_path, content) => ({ name: "Create", input: { file_path, content } }),
    start(world, url) {
      const model = { model: "mock", displayName: "mock", baseUrl: `${url}/v1`, apiKey: KEY };
      addSettings(world, "~/.factory/settings.json", {
        customModels: [{ ...model, provider: "generic-chat-completion-api" }],
      });
      return {
        argv: [
          `${MODULES}/@factory/cli-${PLATFORM}/bin/droid`,
          "exec",
          "-m",
          "custom:mock-0",
          "--auto",
          "high",
          PROMPT,
        ],
      };
    },
  },
  opencode: {
    shell: (command) => ({ name: "bash", input: { command } }),
    write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
    start(world, url) {
      const options = { baseURL: `${url}/v1`, apiKey: KEY };
      const provider = { mock: { npm: "@ai-sdk/openai-compatible", options, models: { mock: {}, "gpt-5": {} } } };
      world.write("~/.config/opencode/.npmrc", "offline=true\n");
      addSettings(world, "~/.config/opencode/opencode.json", { model: "mock/mock", provider });
      return {
        argv: [`${MODULES}/opencode-${PLATFORM}/bin/opencode`, "run", ...PROMPT.split(" ")],
        env: {
          PWD: world.workspace,
          OPENCODE_DISABLE_MODELS_FETCH: "1",
          OPENCODE_DISABLE_AUTOUPDATE: "1",
          OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        },
      };
    },
  },
  pi: {
    shell: (command) => ({ name: "bash", input: { command } }),
    write: (path, content) => ({ name: "write", input: { path, content } }),
    start(world, url) {
      const mock = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "mock" }] };
      world.write("~/.pi/agent/models.json", { providers: { mock } });
      return {
        argv: [`${MODULES}/.bin/pi`, "--provider", "mock", "--model", "mock", "-p", PROMPT],
        env: { PI_OFFLINE: "1" },
      };
    },
  },
};

export function clientEnvironment(world) {
  const TMPDIR = dirname(world.write("~/tmp/.keep", ""));
  return { PATH: `${dirname(Bun.which("node"))}:${SYSTEM_PATH}`, SHELL: "/bin/bash", TMPDIR };
}

/** Runs one session in which the model makes `calls`. `told` is all that the model knew in its last turn. */
export async function drive(world, host, calls = [], options = {}) {
  const model = startMockModel(calls);
  try {
    const { argv, env } = CLIENTS[host].start(world, model.url, options);
    const result = await world.exec([...(options.prefix ?? []), ...argv, ...(options.args ?? [])], {
      env: { ...clientEnvironment(world), ...env, ...options.env },
    });
    const { turns, tools, requests } = model;
    return { ...result, turns, tools, requests, told: turns.at(-1) ?? "", shown: result.stdout + result.stderr };
  } finally {
    model.stop();
  }
}
