import { basename } from "node:path";
import type { FileLookup } from "hookcage";

const EXAMPLE = /(^|[._-])(examples?|samples?|template|tmpl|tpl|dist|defaults|schema)([._-]|$)/;
/** Code about the environment, such as .env.d.ts, is not the environment. */
const SOURCE_OR_PROSE = /\.([cm]?[jt]s|py|go|rs|rb|md)$/;
const ENVIRONMENT = /^\.env([._~*-].*|rc\.local)?$/;
const SSH_KEY = /^(id_(rsa|dsa|ecdsa|ed25519)|ssh_host_\w+_key$)/;
const PUBLIC_IN_SSH_FOLDER = /^(config|known_hosts|authorized_keys|allowed_signers)/;
const CREDENTIALS = /\/(\.netrc|\.pgpass|\.git-credentials|\.aws\/credentials|\.gnupg\/private-keys-v1\.d(\/.*)?)$/;
const KEY_STORE = /\.(p12|pfx|jks|keystore|ppk)$/;

/**
 * Whether an absolute path names a secret. With `mayBeText`, as for a word of a shell line, a mere suffix counts only
 * if there is such a file: `process.env` and `user.key` are seldom files.
 */
export function isSecret(path: string, files: FileLookup, mayBeText: boolean): boolean {
  const name = basename(path).toLowerCase();
  if (EXAMPLE.test(name) || SOURCE_OR_PROSE.test(name) || name.endsWith(".pub")) return false;
  // A folder named .env is a Python environment.
  if (ENVIRONMENT.test(name)) return files.find(path).kind !== "folder";
  if (SSH_KEY.test(name) || CREDENTIALS.test(path) || name === ".ssh") return true;
  if (path.includes("/.ssh/")) return !PUBLIC_IN_SSH_FOLDER.test(name);

  const holdsKeyOrCertificate = /\.(pem|key)$/.test(name);
  if (!holdsKeyOrCertificate && !KEY_STORE.test(name) && !name.endsWith(".env")) return false;
  const { kind } = files.find(path);
  if (kind === "absent") return !mayBeText;
  return kind === "file" && !(holdsKeyOrCertificate && isPublic(files.read(path) ?? ""));
}

function isPublic(text: string): boolean {
  return /-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY)/.test(text) && !text.includes("PRIVATE KEY");
}
