import { entryOf } from "../base/entry-of.ts";
import { messageOf } from "../base/errors.ts";
import { printReply, readStdin } from "../base/system/streams.ts";
import { surroundingsOfBridge } from "../core/bridge/surroundings.ts";
import { BRIDGE_TOPICS } from "../core/bridge/topics.ts";
import { EVENT_LIMIT } from "../core/event/limit.ts";
import { parsePayload } from "../core/event/parse.ts";

/** Answers one question of the bridge in Claude Code. With no answer, the bridge lets nothing through. */
export function answerBridge([topic, bridgeFolder = ""]: readonly string[]): number {
  try {
    const answer = entryOf(BRIDGE_TOPICS, topic);
    if (!answer) throw new Error("the bridge is of another version. Run: hookcage install claude");
    const stdout = `${JSON.stringify(answer(parsePayload(readStdin(EVENT_LIMIT)), surroundingsOfBridge(bridgeFolder, process.env)))}\n`;
    return printReply({ exitCode: 0, stdout, stderr: "" });
  } catch (error) {
    return printReply({ exitCode: 1, stdout: "", stderr: `${messageOf(error)}\n` });
  }
}
