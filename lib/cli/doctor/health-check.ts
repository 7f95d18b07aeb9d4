export type Area = "sandbox" | "engine" | "hooks" | "files" | "shell" | "agents";

/** One thing that `doctor` looked at. */
export interface HealthCheck {
  /** A `problem` keeps hooks from running, or from being safe. A `warning` may be intended. */
  readonly status: "ok" | "warning" | "problem";
  readonly message: string;
  readonly fix?: string;
  /** Shell commands that carry out the fix. */
  readonly commands?: readonly string[];
}

export function ok(message: string): HealthCheck {
  return { status: "ok", message };
}

export function healthWarning(message: string, fix?: string, ...commands: string[]): HealthCheck {
  return { status: "warning", message, fix, commands };
}

export function healthProblem(message: string, fix: string, ...commands: string[]): HealthCheck {
  return { status: "problem", message, fix, commands };
}
