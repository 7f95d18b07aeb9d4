import { mayBeCredential } from "hookcage";

export interface Setting {
  readonly name: string;
  readonly value: string;
}

/** A line of an env, INI, TOML or YAML file. One that is commented out counts, since its secret may still work. */
const SETTING =
  /^[ \t#;]{0,40}(?:export )?["']?([^\s="']{1,200}?)["']?[ \t]{0,40}(?:=|:[ \t]|[ \t](?="))[ \t]*(?:"((?:\\.|[^"\\\n])*)"|'(.*?)'|(.*))/gm;

const LONGEST_JUDGED = 500;

/** What documentation and templates put in a secret's place. */
export const PLACEHOLDER =
  /EXAMPLE(KEY)?$|[xX]{12}|^(\$\{|\$[A-Z_]+$|[<{*].*[>}*]$|%s$|(pass(word)?|secret|postgres|changeme)$)/;

/** The settings in a file that have a value of their own, without quotes or a closing comment. */
export function settingsIn(text: string): Setting[] {
  return [...text.matchAll(SETTING)]
    .map(([, name = "", double, single, bare = ""]) => ({
      name,
      value: double?.replaceAll('\\"', '"') ?? single ?? bare.replace(/\s#.*/, "").trim(),
    }))
    .filter(({ value }) => value !== "" && !PLACEHOLDER.test(value));
}

/** Whether a tool's settings hold a login, rather than a reference to one such as `${NPM_TOKEN}`. */
export function holdsLogin(text: string): boolean {
  // A name may start with a registry's address, which says nothing. A long value would take quadratic time.
  return settingsIn(text).some(({ name, value }) =>
    mayBeCredential(name.replace(/.*:/, ""), value.slice(0, LONGEST_JUDGED)),
  );
}
