const SECRET_NAME =
  /token|passw|secret|credential|_auth|authorization|bearer|api[-_]?key|_key\b|\b(key|otp|username)\b/i;
/** A password may hold any character, and a proxy often has no scheme. `git@` or an SSH user is not a secret. */
const LOGINS = [
  /(?<=\w:\/\/)(?:[^/\s:@]*:(?!\d+\/)\S*|(?<!ssh:\/\/)(?!git@)[^/\s"']*)@/g,
  /(?<=^|[=\s"'])[\w.%\\-]+:(?!\/\/)[^\s"']*@(?=[\w.-]+:\d)/g,
  // Signed URLs carry their secret in the query.
  /(?<=\w:\/\/[^\s"'?]{1,500})\?[^\s"']*/g,
];

/** Judges a setting by keywords, so a secret with no such keyword near it is missed. */
export function namesCredential(text: string): boolean {
  return SECRET_NAME.test(text);
}

export function withoutLogins(text: string): string {
  return LOGINS.reduce((rest, login) => rest.replace(login, ""), text);
}

export function containsCredential(text: string): boolean {
  return namesCredential(text) || withoutLogins(text) !== text;
}

/** For files of `name = value` lines. Comments are removed too, since people keep old tokens in them. */
export function linesWithoutCredentials(text: string): string {
  // An indented line continues the value before it.
  const settings = text.split(/\r?\n(?![ \t]+[^\s=]+\r?$)/m);
  const kept = settings.filter((line) => !/^\s*[#;]/.test(line) && !namesCredential(withoutLogins(line)));
  return withoutLogins(kept.join("\n"));
}

export function valueWithoutCredentials(value: unknown): unknown {
  if (typeof value === "string") return withoutLogins(value);
  if (Array.isArray(value)) return value.map(valueWithoutCredentials);
  if (typeof value !== "object" || value === null) return value;
  const kept = Object.entries(value).filter(([name]) => !namesCredential(name));
  return Object.fromEntries(kept.map(([name, inner]) => [name, valueWithoutCredentials(inner)]));
}
