import { isAbsolute, join } from "node:path";
import type { Environment } from "../../../base/system/environment.ts";
import { lstat, realPath, tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import type { Policy, Proxies } from "../../sandbox/cage/policy.ts";
import type { SandboxRequest } from "./request.ts";

const PROXY = /^(https?_proxy|all_proxy|no_proxy|npm_config_(https_|no)?proxy|NODE_USE_ENV_PROXY)$/i;
const AUTHORITIES =
  /^(SSL_CERT_(FILE|DIR)|(CURL|REQUESTS|AWS)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CA(INFO|PATH)|(PIP|DENO)_CERT|NPM_CONFIG_CAFILE|CARGO_HTTP_CAINFO)$/i;
const SYSTEM_AUTHORITIES = /^(UV_NATIVE_TLS|UV_SYSTEM_CERTS|NODE_USE_SYSTEM_CA|DENO_TLS_CA_STORE)$/;
const MOST_AUTHORITY_FILES = 200;

/** Whether a hook gets one of the variables that say how this machine reaches the network. */
export function passesForNetwork(name: string, network: Policy["network"]): boolean {
  // With a list of hosts, the hook needs no proxy variables: hookcage talks to the proxy.
  return (
    (network === true && PROXY.test(name)) ||
    (network !== false && (AUTHORITIES.test(name) || SYSTEM_AUTHORITIES.test(name)))
  );
}

export function proxiesOf(environment: Environment): Proxies {
  const given = (name: string): string | undefined => environment[name] || environment[name.toUpperCase()];
  const all = given("all_proxy");
  return { http: given("http_proxy") || all, https: given("https_proxy") || all, exempt: given("no_proxy") ?? "" };
}

/** The user's CA files. A repository can set the variables that name them, so only certificates are opened. */
export function authorityFiles(request: SandboxRequest): string[] {
  if (!request.hook.grants.network) return [];
  const named = Object.entries(request.environment).flatMap(([name, path]) =>
    AUTHORITIES.test(name) && path && isAbsolute(path) ? path : [],
  );
  const filesAt = (path: string): string[] =>
    lstat(realPath(path))?.isDirectory()
      ? listEntries(path)
          .slice(0, MOST_AUTHORITY_FILES)
          .map(({ name }) => join(path, name))
      : [path];
  return named
    .filter((path) => !/^\/(etc|usr)\//.test(realPath(path)))
    .flatMap(filesAt)
    .filter(containsOnlyCertificates);
}

export function containsOnlyCertificates(path: string): boolean {
  const text = tryReadText(path) ?? "";
  return text.includes("-----BEGIN CERTIFICATE-----") && !text.includes("PRIVATE KEY");
}
