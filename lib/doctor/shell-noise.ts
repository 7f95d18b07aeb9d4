import { basename } from "node:path";
import { findTrustedProgram } from "../sandbox/programs.ts";
import type { SandboxRequest } from "../sandbox/request.ts";
import type { Environment } from "../session/locations.ts";
import { clip } from "../text/inert.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

const PATIENCE_SECONDS = 5;
const WHERE = "Look in the file that BASH_ENV names, and in ~/.bashrc, ~/.zshenv or config.fish.";

/** An agent starts hookcage through a shell. What that prints comes before our answer, which then is not JSON. */
export async function examineShells(request: SandboxRequest): Promise<Finding[]> {
  const names = new Set(["sh", "bash", basename(request.environment.SHELL || "sh")]);
  const findings = [...names].flatMap((name) => {
    const program = findTrustedProgram(name, request);
    return program ? examineShell(name, program, request.environment) : [];
  });
  return Promise.all(findings);
}

async function examineShell(name: string, program: string, environment: Environment): Promise<Finding> {
  const shell = Bun.spawn([program, "-c", "exit"], {
    argv0: name,
    cwd: "/",
    // An agent that a desktop or a service started has no SHLVL. Given a socket, as agents do, bash then reads ~/.bashrc.
    env: { ...environment, SHLVL: undefined },
    stdio: ["pipe", "pipe", "ignore"],
  });
  // Only the first output is awaited: a start-up file may leave a program behind that holds the pipe open.
  const first = await Promise.race([shell.stdout.getReader().read(), Bun.sleep(PATIENCE_SECONDS * 1000)]);
  shell.kill("SIGKILL");
  if (!first)
    return warning(`${name}, or a program that it starts, takes over ${PATIENCE_SECONDS} seconds to end.`, WHERE);
  if (!first.value) return ok(`${name} starts quietly.`);
  const noise = clip(Buffer.from(first.value).toString().trim(), 200);
  return problem(
    `${name} prints "${noise}" when it starts, which can keep an agent from reading a block.`,
    `${WHERE} Print only when the shell is interactive, or to standard error.`,
  );
}
