// The plugin that `install` gives OpenCode. It runs inside OpenCode, which calls every export of the module.

import { applyRewrite, type ContentPart, partsAfter, textInParts } from "../connector/ask.ts";
import type { OpenCode, OpenCodeHooks, ToolUseOf } from "./plugin-api.ts";
import { ConnectedSession } from "./session.ts";
import { SessionCopies } from "./session-copies.ts";

export default async function connectOpenCode(openCode: OpenCode): Promise<OpenCodeHooks> {
  const sessions = new Map<string, ConnectedSession>();
  const contextByCall = new Map<string, string>();
  const copies = new SessionCopies();

  async function open(id: string): Promise<ConnectedSession> {
    const known = sessions.get(id);
    if (known) return known;
    const [{ data: info }, { data: messages = [] }] = await Promise.all([
      openCode.client.session.get({ path: { id } }),
      openCode.client.session.messages({ path: { id } }),
    ]);
    for (const part of messages.flatMap(({ parts }) => parts)) copies.add(id, part);
    const parent = info?.parentID && ((await open(info.parentID)).parent ?? info.parentID);
    const session = sessions.get(id) ?? new ConnectedSession(openCode, copies, id, parent, messages.length > 0);
    sessions.set(id, session);
    return session;
  }

  return {
    async event({ event }) {
      const { sessionID, part, info } = event.properties;
      sessions.get(sessionID ?? part?.sessionID ?? info?.sessionID ?? "")?.follow(event);
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await open(sessionID);
      if (session.parent || parts[0]?.metadata?.hookcage) return;
      const prompt = textInParts(parts.filter(({ synthetic }) => !synthetic));
      const text = await session.prompt(prompt, { agent: message.agent, model: message.model });
      // Parts are sorted by their ids, so this one follows the person's.
      const id = `${parts.at(-1)?.id ?? "prt_"}h`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"(use, { args }) {
      const answer = await (await open(use.sessionID)).beforeTool(fieldsOfUse({ ...use, args }));
      applyRewrite(args, answer);
      if (answer.additionalContext) contextByCall.set(use.callID, answer.additionalContext);
    },

    async "tool.execute.after"(use, result) {
      // A subagent that failed has no result.
      if (!result) return;
      const before: readonly ContentPart[] = result.content ?? [{ type: "text", text: result.output }];
      const outcome = { tool_response: textInParts(before), failed: Boolean(result.metadata?.exit) };
      const answer = await (await open(use.sessionID)).send("PostToolUse", { ...fieldsOfUse(use), ...outcome });
      const after = partsAfter(before, answer, contextByCall.get(use.callID));
      contextByCall.delete(use.callID);
      Object.assign(result, result.content ? { content: after } : { output: textInParts(after) });
    },

    async dispose() {
      await Promise.all([...sessions.values()].map((session) => session.end()));
      copies.remove();
    },
  };
}

function fieldsOfUse({ tool, callID, args }: ToolUseOf): object {
  return { tool_name: tool, tool_use_id: callID, tool_input: args };
}
