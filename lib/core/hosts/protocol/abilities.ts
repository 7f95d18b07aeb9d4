import { type BlockEffect, rulesFor } from "../../event/events.ts";
import type { Abilities } from "../../event/verdict.ts";

/** The events at which a host obeys each kind of answer. */
export interface Obeys {
  /** A block has the effect that it has on Claude Code. At other events it is a notice. */
  readonly block: readonly string[];
  /** The host can be relied on to ask a person. At other events that can be prevented, an ask is a block. */
  readonly ask?: readonly string[];
  readonly approve?: readonly string[];
  readonly endTurn?: readonly string[];
}

export function abilitiesAt(event: string, obeys: Obeys): Abilities {
  const block: BlockEffect = obeys.block.includes(event) ? rulesFor(event).block : "none";
  return {
    block,
    ask: obeys.ask?.includes(event) ? "prompt" : block === "prevent" ? "block" : "ignore",
    approve: obeys.approve?.includes(event) ?? false,
    endTurn: obeys.endTurn?.includes(event) ?? false,
  };
}
