import { basename, dirname } from "node:path";
import type { FileLookup, HookContext } from "hookcage";
import { holdsLogin } from "./credentials.ts";
import { LOGIN_FILE, LOGIN_IN_HOME, TOOL_SETTINGS } from "./logins.ts";

/** Marks an example file. Only a suffix counts: elsewhere these words mean nothing, as in ios_dist.p12. */
const EXAMPLE =
  /([._-](examples?|samples?|template|tmpl|tpl)|\.(dist|defaults|schema))(\.(local|dev|prod|test|json|ya?ml|txt))?$/;
const EXAMPLE_ENVIRONMENT = /((^|[._-])(examples?|samples?|template)|(^|\.)(dist|defaults))\.env$/;
/** Code about a secret, such as .env.d.ts, is not the secret. */
const SOURCE_OR_PROSE = /\.([cm]?[jt]s|py|go|rs|rb|md)$/;
const BACKUP_ENDING = /(\.(bak|backup|old|orig|save)|~)$/;
const ENVIRONMENT = /^\.(env([._~*-].*|rc\.local)?|dev\.vars(\..*)?)$/;
const SSH_KEY = /^(id_(rsa|dsa|ecdsa|ed25519)|ssh_host_\w+_key$)/;
const PUBLIC_IN_SSH_FOLDER = /\/((config|known_hosts2?|authorized_keys2?|allowed_signers)|config\.d(\/[^/]+)?)$/;
const KEY_STORE = /\.(p8|p12|pfx|jks|keystore|ppk)$/;

const LARGEST_JUDGED = 32 << 10;
/** Small, because a wildcard can name thousands of files in one call. */
const LARGEST_SETTINGS = 8 << 10;
/** How files of keys begin. Source code and prose that quote a key begin otherwise. */
const KEY_FILE_START =
  /^\s*(-----BEGIN |Bag Attributes|Certificate:\s+Data:|subject=|(RSA )?Private-Key:|PuTTY-User-Key-File|AGE-SECRET-KEY-|\{[^{}]*"type":\s*"service_account")/;
const PRIVATE_KEY = /PRIVATE KEY( BLOCK)?-----|^Private-Lines:|^AGE-SECRET-KEY-/m;

interface Circumstances extends Pick<HookContext, "home" | "workspace"> {
  /** Set for a word of a shell line. A suffix alone then counts only if the file exists: `user.key` seldom does. */
  readonly mayBeText: boolean;
}

/** Whether an absolute path has a secret's name. Where the name leaves a doubt, the content decides. */
export function hasSecretName(path: string, files: FileLookup, { home, workspace, mayBeText }: Circumstances): boolean {
  const original = path.replace(BACKUP_ENDING, "");
  const name = basename(original).toLowerCase();
  if (name.endsWith(".pub")) return false;
  if (name === ".ssh" || path.includes("/.ssh/")) return !PUBLIC_IN_SSH_FOLDER.test(original);
  if (isExample(name) || SOURCE_OR_PROSE.test(name)) return false;
  // A folder named .env is a Python environment.
  if (isEnvironment(name)) return files.find(path).kind !== "folder";
  if (SSH_KEY.test(name) || LOGIN_FILE.test(original)) return true;
  if (original.startsWith(home) && LOGIN_IN_HOME.test(original.slice(home.length))) return true;
  // The user's own settings always count, because a sandbox shows them with their logins taken out.
  if (TOOL_SETTINGS.test(original)) return dirname(path) === home || mayHoldLogin(path, files, workspace);

  const containsKeyOrCertificate = /\.(pem|key)$/.test(name);
  if (!containsKeyOrCertificate && !KEY_STORE.test(name) && !name.endsWith(".env")) return false;
  const { kind } = files.find(path);
  if (kind === "absent") return !mayBeText;
  return kind === "file" && !(containsKeyOrCertificate && isPublic(files.read(path) ?? ""));
}

export function isExample(name: string): boolean {
  return EXAMPLE.test(name) || EXAMPLE_ENVIRONMENT.test(name);
}

export function isEnvironment(name: string): boolean {
  return ENVIRONMENT.test(name);
}

function mayHoldLogin(path: string, files: FileLookup, workspace: string): boolean {
  const found = files.find(path);
  // The answer must not tell what a repository's link finds outside the workspace.
  if (found.links.length > files.find(workspace).links.length) return true;
  if (found.size === 0) return false;
  const text = found.size <= LARGEST_SETTINGS ? files.read(path) : undefined;
  return text === undefined || holdsLogin(text);
}

/** Whether a file is a private key, whatever its name. */
export function containsPrivateKey(path: string, files: FileLookup): boolean {
  const { size } = files.find(path);
  const text = size > 0 && size <= LARGEST_JUDGED ? (files.read(path) ?? "") : "";
  return KEY_FILE_START.test(text.replace(/^(#.*\n)+/, "")) && PRIVATE_KEY.test(text);
}

function isPublic(text: string): boolean {
  return /-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY)/.test(text) && !text.includes("PRIVATE KEY");
}
