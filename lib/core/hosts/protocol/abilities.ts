import { type BlockEffect, rulesFor } from "../../event/events.ts";
import type { Abilities } from "../../event/verdict.ts";

/** The events at which a host obeys each kind of answer. */
export interface Obeys {
  /** Where a block has the same effect as on Claude Code. At other events it becomes a notice. */
  readonly block: readonly string[];
  /** Where the host reliably asks a person. At other events that can be prevented, an ask becomes a block. */
  readonly ask?: readonly string[];
  readonly approve?: readonly string[];
  readonly endTurn?: readonly string[];
  readonly context?: readonly string[];
  /** The tools whose result can be replaced. */
  readonly replaces?: "all" | "mcp";
}

export function abilitiesAt(event: string, obeys: Obeys): Abilities {
  const block: BlockEffect = obeys.block.includes(event) ? rulesFor(event).block : "none";
  return {
    block,
    ask: obeys.ask?.includes(event) ? "prompt" : block === "prevent" ? "block" : "ignore",
    approve: obeys.approve?.includes(event) ?? false,
    endTurn: obeys.endTurn?.includes(event) ?? false,
    carries: carriedAt(event, obeys),
  };
}

export function carriedAt(event: string, { context, replaces }: Pick<Obeys, "context" | "replaces">): string[] {
  const replacements = { all: ["updatedToolOutput", "updatedMCPToolOutput"], mcp: ["updatedMCPToolOutput"] };
  return [
    ...(context?.includes(event) ? ["additionalContext"] : []),
    ...(replaces && event === "PostToolUse" ? replacements[replaces] : []),
  ];
}
