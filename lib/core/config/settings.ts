import type { InferOutput } from "valibot";
import type { Grants } from "./grants.ts";
import type { SettingsSchema } from "./schema.ts";

export type BackendName = "landlock" | "bwrap" | "off";

/** The user's choices for every hook, their own and repositories'. */
export interface Settings {
  readonly backend: BackendName | "auto";
  /** Uses Landlock as if the kernel had at most this ABI. */
  readonly landlockAbi?: number;
  /** `false` runs hooks as on a machine where no supervisor can. */
  readonly supervisor?: boolean;
  readonly grants: Grants;
  /** The organisation's cap on every `network` grant. */
  readonly networkLimit?: Grants["network"];
  /** Set if the organisation lets no other hook approve or rewrite a call. */
  readonly forbidsApproving?: boolean;
  /** Whether an agent's events may go to a resident engine. */
  readonly resident: boolean;
  /** How many times in a row hooks may keep the agent from stopping. */
  readonly stopLimit: number;
  /** The age at which rotated audit logs are deleted. If unset, they are kept. */
  readonly keepLogDays?: number;
}

export function settingsFrom({
  sandbox = {},
  resident = true,
  stopLimit = 8,
  keepLogDays,
}: InferOutput<typeof SettingsSchema>): Settings {
  if (sandbox === "off") return { backend: "off", grants: {}, resident, stopLimit, keepLogDays };
  const { backend = "auto", landlockAbi, supervisor, ...grants } = sandbox;
  return { backend, landlockAbi, supervisor, grants, resident, stopLimit, keepLogDays };
}

export const DEFAULT_SETTINGS: Settings = settingsFrom({});
