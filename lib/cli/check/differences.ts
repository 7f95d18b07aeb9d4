// How a hook behaves differently under hookcage than under its own agent, as far as its code or its trial shows.
// docs/importing.md has the same table, and tests/e2e/agents/side-by-side shows each row on the real clients.

import { withoutStrings } from "../../base/shell/comments.ts";
import type { CommandHandler } from "../../core/config/handler.ts";
import { grantsOf, isGuard } from "../../core/config/handler.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { UNSUPPORTED_FIELDS } from "../../core/engine/hook-output.ts";
import { guardsToolCall } from "../../core/event/events.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import type { Need } from "../../core/policy/refusals/need.ts";
import type { HookCode } from "../../core/scripts/hook-code.ts";
import { perPiece } from "../../core/scripts/per-piece.ts";

/** A command hook, with its event in Claude Code's terms. */
export interface ComparedHook {
  readonly event: string;
  readonly handler: CommandHandler;
  readonly code: HookCode;
  readonly scope: Scope;
  /** The agent whose settings have the hook. Missing for a hook in one of hookcage's own files. */
  readonly agent?: Installable;
  /** For a hook that was tried: the parts of its answers that hookcage ignored, its exit codes, and what it needed. */
  readonly seen?: {
    readonly ignored: readonly string[];
    readonly exitCodes: readonly number[];
    readonly needs: readonly Need[];
  };
}

export interface Difference {
  readonly code: string;
  /** With `loses`, the hook is not imported. With `changes`, it behaves differently but is no weaker. */
  readonly effect: "loses" | "changes";
  readonly message: string;
  readonly fix: string;
}

type Rule = Pick<Difference, "effect"> & { find(hook: ComparedHook): readonly [message: string, fix: string] | Falsy };
type Falsy = false | undefined | "";

/** A pattern that matches a name as a JSON field, but not as a word in a sentence. */
const asField = (name: string): string => String.raw`(?<!\w )\b${name}\\?["']?\]? *[:=,}]`;
const AGENT_ONLY = new RegExp(
  String.raw`${asField(`(${UNSUPPORTED_FIELDS.join("|")})`)}|\bpermissionDecision\W{1,8}(defer)\b|\baction\\?["']?: ?\\?["'](accept)\b|\\?["'](async)\\?["']: ?[tT]rue`,
);
const GOES_TO_BACKGROUND = /(?<![&|<>])&[ \t]*($|\)|disown)|\b(nohup|setsid) /m;
const DESKTOP_PROGRAM =
  /["'](notify-send|zenity|kdialog|paplay|aplay|pw-play|afplay|osascript|terminal-notifier|spd-say|espeak|xdg-open|xclip|wl-copy|tmux)["' ]/;

const TELLTALES = {
  rewrite: new RegExp(asField("updatedInput")),
  merge: /\bhookSpecificOutput\W{1,12}(\w+\W{1,8}\w+\W{1,12})?tool_input\b/,
  approval: /\b(permissionDecision|decision|behavior)\W{1,8}(allow|approve)\b/,
  agentOnly: AGENT_ONLY,
  exitOne: /\bexit[ (]1\b/,
  exitTwo: /\bexit[ (]2\b/,
  exitHigher: /\bexit[ (]([3-9]|[1-9]\d)/,
  looseVerdict: /\bdecision\W{1,8}deny\b|\bcontinue\W{1,4}[fF]alse\b|\bpermissionDecision\W{1,8}ask\b/,
  folder: /\$\{?PWD\b|\bpwd\b|\b(getcwd|cwd)\(\)/,
};

/** The first match of each telltale in a piece. */
const telltalesIn = perPiece(({ code }) =>
  Object.fromEntries(Object.entries(TELLTALES).map(([name, pattern]) => [name, pattern.exec(code)])),
);

function says({ code }: ComparedHook, telltale: keyof typeof TELLTALES): RegExpExecArray | undefined {
  return code.pieces.map((piece) => telltalesIn(piece)[telltale]).find(Boolean) ?? undefined;
}

function optIn({ scope }: ComparedHook): string {
  return SCOPES[scope].mayApproveCalls
    ? 'To let it, add "canApprove": true.'
    : 'Only a hook in your own file can, with "canApprove": true.';
}

export const DIFFERENCES: Readonly<Record<string, Rule>> = {
  "rewrite-ignored": {
    effect: "loses",
    find: (it) =>
      guardsToolCall(it.event) &&
      !it.handler.canApprove &&
      (says(it, "rewrite") || it.seen?.ignored.includes("updatedInput")) && [
        "it seems to rewrite calls, which hookcage ignores",
        optIn(it),
      ],
  },
  "agent-only-output": {
    effect: "loses",
    find(it) {
      const seen = it.seen?.ignored.find((field) =>
        [...UNSUPPORTED_FIELDS, "defer", "accept", "tool_input"].includes(field),
      );
      const name = seen ?? says(it, "agentOnly")?.slice(1).find(Boolean) ?? (says(it, "merge") && "tool_input");
      return (
        name && [`it seems to answer with "${name}", which hookcage does not pass on`, "Only the agent can run it."]
      );
    },
  },
  "exit-code-blocks": {
    effect: "loses",
    find: (it) =>
      it.agent?.importing?.higherExitCodesBlock &&
      it.handler.onFailure !== "block" &&
      (says(it, "exitHigher") || it.seen?.exitCodes.some((code) => code > 2 && code < 126)) && [
        `${it.agent.title} blocks on any exit code above 1, and hookcage only on 2`,
        "Exit with 2.",
      ],
  },
  "background-ends": {
    effect: "loses",
    find: ({ code, handler, seen }) =>
      handler.sandbox !== "off" &&
      !grantsOf(handler).helpers &&
      !seen?.needs.some(({ grants }) => grants?.helpers) &&
      code.pieces.some(({ shell }) =>
        shell.map(withoutStrings).some((text) => GOES_TO_BACKGROUND.test(text) && !/\bwait\b/.test(text)),
      ) && [
        "what it starts in the background would end when it does",
        'Give it "sandbox": { "helpers": true }, or run that in the foreground with "async": true.',
      ],
  },
  "desktop-closed": {
    effect: "loses",
    find({ code, handler }) {
      const texts = code.pieces.flatMap(({ commands, foreign }) => [
        ...commands.map((it) => `"${it.program}"`),
        ...foreign,
      ]);
      const program =
        handler.sandbox !== "off" && !grantsOf(handler).sockets && DESKTOP_PROGRAM.exec(texts.join())?.[1];
      return (
        program && [
          `it reaches the desktop or the terminal with ${program}, and the sandbox closes their sockets`,
          'Use the built-in "notify", or give it the socket under "sockets", which is a full escape from the sandbox.',
        ]
      );
    },
  },
  "approval-ignored": {
    effect: "changes",
    find: (it) =>
      guardsToolCall(it.event) &&
      !it.agent?.importing?.allowApprovesNothing &&
      it.agent?.host.abilities(it.event).approve !== false &&
      !it.handler.canApprove &&
      (says(it, "approval") || it.seen?.ignored.includes("allow")) && [
        "it seems to approve calls, which hookcage ignores",
        optIn(it),
      ],
  },
  "rule-differs": {
    effect: "changes",
    find: ({ handler }) =>
      handler.if !== undefined && [
        `its rule ${handler.if} also covers kindred tools and wrapped commands, and no call that it cannot be about`,
        "To see what it covers, run: hookcage explain",
      ],
  },
  "verdict-counts": {
    effect: "changes",
    find(it) {
      const found = says(it, "looseVerdict") ?? (it.event === "PermissionRequest" && says(it, "exitTwo"));
      return (
        guardsToolCall(it.event) &&
        found && [
          `each of its objections stops or holds the call, though some agents pass over \`${found[0]}\``,
          "If it means to object there, nothing needs to change.",
        ]
      );
    },
  },
  "failure-passes": {
    effect: "changes",
    find: (it) =>
      isGuard(it) &&
      SCOPES[it.scope].inRepository &&
      it.handler.onFailure === undefined &&
      says(it, "exitOne") && [
        "its exit 1 lets the call run, as under every agent but Copilot CLI",
        'To block, exit with 2, or add "onFailure": "block".',
      ],
  },
  "starts-at-root": {
    effect: "changes",
    find: (it) =>
      says(it, "folder") && [
        "it starts at the root of the workspace or worktree, and not in the agent's current folder",
        'For that folder, read "cwd" in the event.',
      ],
  },
};

export function differencesOf(hook: ComparedHook): Difference[] {
  return Object.entries(DIFFERENCES).flatMap(([code, { effect, find }]) => {
    const found = find(hook);
    return found ? { code, effect, message: found[0], fix: found[1] } : [];
  });
}
