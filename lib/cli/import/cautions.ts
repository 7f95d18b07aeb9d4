import type { CommandHandler } from "../../core/config/handler.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import type { HookCode } from "../check/hook-code.ts";

const APPROVES = /\b(permissionDecision|decision|behavior)\W{1,8}(allow|approve)\b|\bupdatedInput\b/;
const GOES_TO_BACKGROUND = /(?<![&|<>])&[ \t]*($|\)|disown)|\b(nohup|setsid) /m;

/** How a hook will behave differently in the cage, as far as reading it shows. */
export function cautionsFor(handler: CommandHandler, { pieces }: HookCode, scope: Scope, agent: Installable): string[] {
  const shell = pieces.flatMap((piece) => piece.shell);
  const cautions: string[] = [];
  if (!agent.importing?.allowApprovesNothing && !handler.canApprove && pieces.some(({ text }) => APPROVES.test(text))) {
    const remedy = SCOPES[scope].mayApproveCalls
      ? 'To let it, add "canApprove": true.'
      : 'Only a hook in your own file can, with "canApprove": true.';
    cautions.push(`It seems to approve or rewrite calls, which hookcage ignores. ${remedy}`);
  }
  if (agent.importing?.higherExitCodesBlock && pieces.some(({ text }) => /\bexit[ (][3-9]/.test(text))) {
    cautions.push(
      `${agent.title} blocks on any exit code above 1, and hookcage only on 2. Exit with 2, or add "onFailure": "block".`,
    );
  }
  if (shell.some((text) => GOES_TO_BACKGROUND.test(text))) {
    cautions.push(
      'What it starts in the background ends when it does. Run that in the foreground, with "async": true.',
    );
  }
  return cautions;
}
