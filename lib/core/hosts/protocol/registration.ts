// Recognises a registration. Separate from the code that writes one, because managed mode loads this on every event.

const WORD = String.raw`(?:[^\s'"\\;&|<>()\x60]|'[^']*'|"[^"]*"|\\.)+`;
const REGISTRATION = String.raw`^((?:\w+=(?:${WORD})? )*)(${WORD}) run --host [a-z]+(?: [\w.=-]+)*(?: \|\| (?:exit [12]|\{ echo '[^']*' >&2; exit 2; \}))?$`;

/** The shell word that names the executable, if `command` does nothing but call hookcage for a host. */
function registeredProgram(command: string): string | undefined {
  if (!command.includes(" run --host ") || command.length > 1 << 14) return undefined;
  const [, variables = "", program = ""] = new RegExp(REGISTRATION).exec(command.trim()) ?? [];
  // Other programs have a "run --host" too. Recognise ours by name or, if renamed, by the variables that install wrote.
  return /hookcage[^/]*$/.test(program) || variables.includes(" HOOKCAGE_HOOKS_FILE=") ? program : undefined;
}

/** Whether a command in a host's settings is hookcage's own entry, written by `install` or by hand. */
export function isOurRegistration(command: string): boolean {
  return registeredProgram(command) !== undefined;
}
