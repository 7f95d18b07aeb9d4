/** A bell, or a window title or desktop notification with no control character inside it. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these sequences are made of them
const NOTIFICATION = /^(\x07|\x1b\](0|1|2|9|99|777);[^\x00-\x1f\x7f-\x9f]*(\x07|\x1b\\))+$/;

interface CarriedField {
  /** The events at which Claude Code accepts the field. If absent: every event, and outside `hookSpecificOutput`. */
  readonly events?: readonly string[];
  /** Checks the value: a wrong type makes Claude Code discard the whole answer, including another hook's block. */
  readonly accepts: (value: unknown) => boolean;
}

const isFlag = (value: unknown): boolean => typeof value === "boolean";

/** The fields of a hook's JSON that grant nothing, and so go to the agent as they are. */
export const CARRIED_FIELDS: Readonly<Record<string, CarriedField>> = {
  sessionTitle: {
    events: ["SessionStart", "UserPromptSubmit"],
    accepts: (value) => typeof value === "string" && !/\p{Cc}/u.test(value),
  },
  suppressOriginalPrompt: { events: ["UserPromptSubmit", "UserPromptExpansion"], accepts: isFlag },
  watchPaths: {
    events: ["SessionStart", "CwdChanged"],
    accepts: (value) => Array.isArray(value) && value.every((path) => typeof path === "string"),
  },
  reloadSkills: { events: ["SessionStart"], accepts: isFlag },
  retry: { events: ["PermissionDenied"], accepts: isFlag },
  terminalSequence: { accepts: (value) => typeof value === "string" && NOTIFICATION.test(value) },
};

export function fieldsCarriedAt(event: string): string[] {
  return Object.keys(CARRIED_FIELDS).filter((name) => CARRIED_FIELDS[name]?.events?.includes(event) ?? true);
}
