import { isWithin } from "../../../base/system/paths.ts";

/** Where programs, libraries and their settings live. */
export const SYSTEM_FOLDERS: readonly string[] = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/etc",
  "/opt",
  "/nix/store",
  "/run/current-system/sw",
];

/** Hidden from hooks run by root. File modes keep other users out, but root owns these and needs no capability. */
export const ROOT_SECRETS: readonly string[] = [
  "/etc/shadow",
  "/etc/shadow-",
  "/etc/gshadow",
  "/etc/gshadow-",
  "/etc/krb5.keytab",
  "/etc/ssh",
  "/etc/ssl/private",
  "/etc/pki/tls/private",
  "/etc/letsencrypt",
  "/etc/kubernetes",
  "/etc/wireguard",
  "/etc/NetworkManager/system-connections",
];

/** Often a link into /run, which is otherwise closed. */
export const RESOLVER_SETTINGS = "/etc/resolv.conf";

/** These expose other processes and terminals. Each backend supplies a harmless part, and no grant adds to that. */
export const BACKEND_FOLDERS: readonly string[] = ["/dev", "/proc"];

export function isBackendPath(path: string): boolean {
  return BACKEND_FOLDERS.some((folder) => isWithin(path, folder));
}
