import { isRecord } from "../../base/json.ts";
import { expandPath } from "../../base/system/paths.ts";
import type { Locations } from "../../core/workspace/locations.ts";

type Fields = Readonly<Record<string, unknown>>;

const PATH_FIELDS = ["file_path", "notebook_path", "transcript_path", "agent_transcript_path"];

/** Completes a case's event as an agent would send it: with a session, a folder and absolute paths. */
export function completeEvent(fields: Fields, { workspace, home }: Locations): Fields {
  const cwd = expandPath(typeof fields.cwd === "string" ? fields.cwd : ".", workspace, home);
  const withAbsolutePaths = (record: Fields): Fields => {
    const paths = PATH_FIELDS.flatMap((name) => {
      const path = record[name];
      return typeof path === "string" ? [[name, expandPath(path, cwd, home)]] : [];
    });
    return { ...record, ...Object.fromEntries(paths) };
  };
  const input = isRecord(fields.tool_input) ? { tool_input: withAbsolutePaths(fields.tool_input) } : {};
  // A case does not choose its session, so that its runs cannot pass for a real session's in the audit log.
  return { ...withAbsolutePaths(fields), ...input, cwd, session_id: "hookcage-test" };
}
