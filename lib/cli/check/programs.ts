import { basename, resolve } from "node:path";
import { SHELL_BUILTINS } from "../../base/shell/programs.ts";
import { quote } from "../../base/shell/quote.ts";
import { isUnresolved } from "../../base/shell/words.ts";
import { wrappedCommand } from "../../base/shell/wrappers.ts";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import { type Diagnostic, error, warning } from "../../core/config/diagnostic.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { HookCode } from "../../core/scripts/hook-code.ts";
import { isRepositoryContent } from "../../core/workspace/checkouts.ts";
import type { CheckContext } from "./check-context.ts";

/** Matches a test for a file or program. A command with such a test expects that its target may be missing. */
const LOOKS_FIRST = /(\[|\btest) +(! +)?-[efrsx] |\b(command -v|which|type|hash) /;

/** What would keep a command from starting: scripts and programs that are missing or cannot be executed. */
export function programDiagnostics({ line, named }: HookCode, context: CheckContext): Diagnostic[] {
  const executed = new Set(line.commands.map(({ argv: [name = ""], cwd }) => name.includes("/") && resolve(cwd, name)));
  const careful = LOOKS_FIRST.test(line.code);
  const scripts = named.flatMap((path) => {
    if (!lstat(realPath(path)) || lstat(realPath(path))?.isSymbolicLink())
      return careful ? [] : missingScript(path, context);
    return (executed.has(path) ? executionDiagnostic(path, context) : undefined) ?? [];
  });
  if (careful || /\bPATH=|(^|[\s;&])(source|\.) /.test(line.text)) return scripts;

  const functions = new Set([...line.text.matchAll(/\b(\w+) ?\(\)|\bfunction (\w+)/g)].flat());
  const programs = new Set(line.commands.map(({ argv: [name = ""] }) => name));
  const missing = [...programs].filter(
    (name) =>
      /^[^/\0]+$/.test(name) &&
      !isUnresolved(name) &&
      !SHELL_BUILTINS.has(name) &&
      !functions.has(name) &&
      !isOnPath(name, context),
  );
  return [...scripts, ...missing.map((name) => missingProgram(name, "", context))];
}

function missingScript(path: string, { locations, scope, placed }: CheckContext): Diagnostic {
  const shown = abbreviatePath(path, locations.workspace, locations.home);
  if (!SCOPES[scope].inRepository && placed && isRepositoryContent(path, locations)) {
    const fix = "Your hooks run at the root of every workspace. Give the script's full path, or test for it first.";
    return warning("missing-script", `${shown} does not exist in this workspace`, fix);
  }
  const fix = "Correct the path or create the script. A relative path starts at the root of the workspace.";
  return (placed ? error : warning)("missing-script", `${shown} does not exist`, fix);
}

function executionDiagnostic(path: string, context: CheckContext): Diagnostic | undefined {
  const shown = abbreviatePath(path, context.locations.workspace, context.locations.home);
  const entry = lstat(realPath(path));
  if (!entry?.isFile()) return error("not-executable", `${shown} is not a file`, "Name the script itself.");
  if ((entry.mode & 0o111) === 0)
    return error("not-executable", `${shown} is not executable`, `Run: chmod +x ${quote(path)}`);

  const shebang = /^#![^\n]*/.exec(tryReadText(path) ?? "")?.[0];
  if (shebang === undefined) return undefined;
  if (shebang.endsWith("\r")) {
    return error(
      "missing-interpreter",
      `${shown} has Windows line endings, which break its #! line`,
      "Save it with LF line endings.",
    );
  }
  const words = shebang.slice(2).trim().split(/\s+/);
  const [interpreter = ""] = words;
  if (!lstat(interpreter)) {
    const fix = `Install it, or start the script with: #!/usr/bin/env ${basename(interpreter)}`;
    return error("missing-interpreter", `${shown} needs ${interpreter}, which does not exist`, fix);
  }
  const [program] = wrappedCommand(words) ?? [];
  return program && !isOnPath(program, context)
    ? missingProgram(program, `, which ${shown} needs,`, context)
    : undefined;
}

function isOnPath(name: string, { locations }: CheckContext): boolean {
  return Bun.which(name, { PATH: process.env.PATH ?? "", cwd: locations.workspace }) !== null;
}

function missingProgram(name: string, role: string, context: CheckContext): Diagnostic {
  const local = lstat(resolve(context.locations.workspace, name))?.isFile();
  const fix =
    name === "python" && isOnPath("python3", context) ? "Write python3." : "Install it, or give its full path.";
  // Only a warning, because the agent's PATH may differ from this terminal's.
  return warning("missing-program", `${name}${role} is not on PATH`, local ? `Write ./${name}.` : fix);
}
