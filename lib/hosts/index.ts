import { entryOf } from "../entry-of.ts";
import { UsageError } from "../errors.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { gemini } from "./gemini.ts";
import type { Host } from "./host.ts";
import { plain } from "./plain.ts";
import { salaam } from "./salaam.ts";

export const HOSTS: Readonly<Record<string, Host>> = { claude, codex, gemini, copilot, salaam };

export function hostNamed(name: string | undefined): Host {
  if (name === undefined) return plain;
  const host = entryOf(HOSTS, name);
  if (!host) throw new UsageError(`Unknown host "${name}". Choose one of: ${Object.keys(HOSTS).join(", ")}`);
  return host;
}
