import { entryOf } from "../../base/entry-of.ts";
import { UsageError } from "../../base/errors.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { copilot } from "./copilot/adapter.ts";
import { gemini } from "./gemini/adapter.ts";
import { plain } from "./plain/adapter.ts";
import type { Host } from "./protocol/host.ts";
import { salaam } from "./salaam/adapter.ts";

export const HOSTS: Readonly<Record<string, Host>> = { claude, codex, gemini, copilot, salaam };

export function hostNamed(name: string | undefined): Host {
  if (name === undefined) return plain;
  const host = entryOf(HOSTS, name);
  if (!host) throw new UsageError(`Unknown host "${name}". Choose one of: ${Object.keys(HOSTS).join(", ")}`);
  return host;
}
