import { basename } from "node:path";
import type { Environment } from "../../base/system/environment.ts";
import { clip } from "../../base/text/inert.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import { findTrustedProgram } from "../../core/workspace/programs.ts";
import { type HealthCheck, healthProblem, healthWarning, ok } from "./health-check.ts";

const PATIENCE_SECONDS = 5;
const WHERE = "Look in the file that BASH_ENV names, and in ~/.bashrc, ~/.zshenv or config.fish.";

/** Checks that shells start silently. Agents start hookcage through a shell, whose output would corrupt our JSON. */
export async function examineShells(request: SandboxRequest): Promise<HealthCheck[]> {
  const names = new Set(["sh", "bash", basename(request.environment.SHELL || "sh")]);
  const findings = [...names].flatMap((name) => {
    const program = findTrustedProgram(name, request);
    return program ? examineShell(name, program, request.environment) : [];
  });
  return Promise.all(findings);
}

async function examineShell(name: string, program: string, environment: Environment): Promise<HealthCheck> {
  // Agents give a socket or a pipe as input. With a socket and no SHLVL, bash reads ~/.bashrc instead of $BASH_ENV.
  const starts = await Promise.all([
    firstOutput(name, program, { ...environment, SHLVL: undefined }, "pipe"),
    firstOutput(name, program, environment, "ignore"),
  ]);
  const noise = starts.find(Boolean);
  if (noise) {
    return healthProblem(
      `${name} prints "${clip(noise.trim(), 200)}" when it starts, which can keep an agent from reading a block.`,
      `${WHERE} Print only when the shell is interactive, or to standard error.`,
    );
  }
  if (!starts.includes(undefined)) return ok(`${name} starts quietly.`);
  return healthWarning(`${name}, or a program that it starts, takes over ${PATIENCE_SECONDS} seconds to end.`, WHERE);
}

/** Waits for no more than the first output, since a start-up file may leave a program that holds the pipe open. */
async function firstOutput(
  argv0: string,
  program: string,
  env: Environment,
  stdin: "pipe" | "ignore",
): Promise<string | undefined> {
  const shell = Bun.spawn([program, "-c", "exit"], { argv0, cwd: "/", env, stdio: [stdin, "pipe", "ignore"] });
  const first = await Promise.race([shell.stdout.getReader().read(), Bun.sleep(PATIENCE_SECONDS * 1000)]);
  shell.kill("SIGKILL");
  return first ? new TextDecoder().decode(first.value) : undefined;
}
