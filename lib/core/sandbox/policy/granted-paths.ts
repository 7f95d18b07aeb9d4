import { basename, dirname, extname, isAbsolute, resolve } from "node:path";
import { HookcageError, messageOf } from "../../../base/errors.ts";
import { nodeFs } from "../../../base/system/files.ts";
import { expandPath, isWithin } from "../../../base/system/paths.ts";
import { type Trace, type Tracer, tracer } from "../../../base/system/trace.ts";
import { isPrivate } from "../../workspace/locations.ts";
import { grantsFor, isRepositoryContent, type SandboxRequest } from "./request.ts";

export interface GrantedPath extends Trace {
  readonly access: "read" | "write";
  /** What to create if a write grant is absent: a name with an extension, or that the command redirects to, is a file, any other a folder. */
  readonly wants: "file" | "folder";
}

/**
 * Resolves a hook's `read` and `write` grants.
 * @throws HookcageError when one leads through a link that a repository or a hook could have aimed elsewhere.
 */
export function grantedPaths(request: SandboxRequest, trace: Tracer): GrantedPath[] {
  const { locations, environment } = request;
  const { read, write, envFile } = grantsFor(request);
  const text = request.handler.type === "command" && write.length > 0 ? request.handler.command : "";
  const redirected = text
    ? [...text.matchAll(/>+\s*([^\s;&|)]+)/g)].map(([, word = ""]) => basename(word.replace(/["']/g, "")))
    : [];
  const grant = (spelling: string, access: "read" | "write"): GrantedPath => {
    const plain = spelling.replace(/^\$\{?HOME\}?(?=\/|$)/, "~").replace(/^\$\{?\w+_PROJECT_DIR\}?(?=\/|$)/, ".");
    const wants =
      !plain.endsWith("/") && (extname(plain) !== "" || redirected.includes(basename(plain))) ? "file" : "folder";
    return { ...trace(expandPath(plain, locations.workspace, locations.home)), access, wants };
  };
  const granted = [...read.map((path) => grant(path, "read")), ...write.map((path) => grant(path, "write"))];
  const file = envFile ? environment.CLAUDE_ENV_FILE : undefined;
  if (file && isAbsolute(file) && trace(resolve(file)).kind !== "folder") {
    granted.push({ ...grant(file, "write"), wants: "file" });
  }

  const writable = granted.filter(({ access }) => access === "write").map(({ path }) => path);
  const changeable = isRepositoryContent(locations.workspace, locations)
    ? [locations.workspace, ...writable]
    : writable;
  for (const { path, links } of granted) {
    const escaping = links.find((link) =>
      changeable.some((root) => isWithin(link.path, root) && !isWithin(path, root)),
    );
    if (!escaping) continue;
    throw new HookcageError(
      `its grant leads to ${path} through the link ${escaping.path}, which hooks can change. Grant the real path instead`,
    );
  }
  return granted;
}

/** Creates the write grants that do not exist yet, since neither backend can grant what is not there. */
export function createWriteGrants(request: SandboxRequest): void {
  for (const { path, kind, access, wants } of grantedPaths(request, tracer())) {
    if (access !== "write" || kind !== "absent" || isPrivate(path, request.locations)) continue;
    try {
      nodeFs().mkdirSync(wants === "file" ? dirname(path) : path, { recursive: true });
      if (wants === "file") nodeFs().writeFileSync(path, "", { flag: "a", mode: 0o600 });
    } catch (error) {
      throw new HookcageError(`its write grant ${path} cannot be created (${messageOf(error)})`);
    }
  }
}
