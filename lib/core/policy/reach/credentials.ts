const SECRET_NAME =
  /token|passw|secret|credential|_auth|authorization|bearer|auth_?ident|passphrase|api[-_]?key|_key\b|\b(key|otp|username)\b/i;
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

const CREDENTIAL_VARIABLE = /KEY|PASS|PWD|AUTH(?!OR)|_PAT$|COOKIE|WEBHOOK|_(URL|URI|DSN|TOPIC|CHAT_ID)$/;

/** Judges an environment variable by its name, and by whether its value holds a login. */
export function mayBeCredential(name: string, value = ""): boolean {
  return namesCredential(name) || CREDENTIAL_VARIABLE.test(name) || withoutLogins(value) !== value;
}

export function withoutLogins(text: string): string {
  return LOGINS.reduce((rest, login) => rest.replace(login, ""), text);
}

export function containsCredential(text: string): boolean {
  return namesCredential(text) || withoutLogins(text) !== text;
}

export function valueWithoutCredentials(value: unknown): unknown {
  if (typeof value === "string") return withoutLogins(value);
  if (Array.isArray(value)) return value.map(valueWithoutCredentials);
  if (typeof value !== "object" || value === null) return value;
  const kept = Object.entries(value).filter(([name]) => !namesCredential(name));
  return Object.fromEntries(kept.map(([name, inner]) => [name, valueWithoutCredentials(inner)]));
}
