// Each function gives the text of a tool's settings file without its credentials.

import { attempt } from "../../../base/errors.ts";
import { isRecord } from "../../../base/json.ts";
import { namesCredential, valueWithoutCredentials, withoutLogins } from "./credentials.ts";

export function cleanLines(text: string): string {
  // An indented line continues the value before it.
  const settings = text.split(/\r?\n(?![ \t]+[^\s=]+\r?$)/m);
  // Comments go too, since people keep old tokens in them.
  const kept = settings.filter((line) => !/^\s*[#;]/.test(line) && !namesCredential(withoutLogins(line)));
  return withoutLogins(kept.join("\n"));
}

/** Also drops GOCACHE and GOTMPDIR, which a hook cannot write, and GOAUTH. The hook's variables apply instead. */
export function cleanGoSettings(text: string): string {
  return cleanLines(text).replace(/^GO(CACHE|TMPDIR|AUTH)=.*$/gm, "");
}

/** Builds name their secrets freely, so only the settings of Gradle, Kotlin and Android and the proxy's place stay. */
export function cleanGradleSettings(text: string): string {
  const known = /^\s*((org\.gradle|kotlin|android)\.|systemProp\.https?\.(proxyHost|proxyPort|nonProxyHosts)\b)/;
  const settings = text.replace(/\\\r?\n\s*/g, "").split(/\r?\n/);
  // `org.gradle.project.` is a prefix for the build's own names.
  return cleanLines(settings.filter((line) => known.test(line) && !line.includes("org.gradle.project.")).join("\n"));
}

export function cleanToml(text: string): string {
  return Bun.TOML.stringify(valueWithoutCredentials(parseLeniently(text, Bun.TOML))) ?? "";
}

export function cleanYaml(text: string): string {
  return Bun.YAML.stringify(valueWithoutCredentials(parseLeniently(text, Bun.YAML)), null, 2);
}

/** Bundler keeps a login under the name of its host, as in `BUNDLE_GEMS__EXAMPLE__COM: "me:secret"`. */
export function cleanBundlerSettings(text: string): string {
  const isLogin = (line: string): boolean => !/^BUNDLE_(BUILD|MIRROR)__/.test(line) && /^\S*__|: [^/]*:/.test(line);
  return cleanLines(text)
    .split("\n")
    .filter((line) => !isLogin(line))
    .join("\n");
}

/** Drops comments, the servers and proxies with their logins, and each other element that is named like a credential. */
export function cleanMavenSettings(text: string): string {
  const withoutSections = text.replace(/<!--.*?-->|<(servers|proxies)\b.*?<\/\1>/gs, "");
  const element = /<([\w.-]+)>(?:<!\[CDATA\[.*?\]\]>|[^<])*<\/\1>/gs;
  return withoutSections.replace(element, (whole, name: string) =>
    namesCredential(name) || /(\b|_)(pat|pw)$|(pwd|pass|key|login)$/i.test(name)
      ? ""
      : `<${name}>${withoutLogins(whole.slice(name.length + 2, -name.length - 3))}</${name}>`,
  );
}

export function parseLeniently(text: string, format: { parse(text: string): unknown }): Record<string, unknown> {
  // If this fails, the tool cannot parse the file either.
  const value = attempt(() => format.parse(text));
  return isRecord(value) ? { ...value } : {};
}
