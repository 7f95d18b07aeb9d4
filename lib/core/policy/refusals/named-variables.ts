import { withoutComments } from "../../../base/shell/comments.ts";
import { languageByName, languageOfFile } from "../../../base/shell/languages.ts";
import { tryReadText } from "../../../base/system/files.ts";
import type { CommandHandler } from "../../config/handler.ts";
import { SCOPES, type Scope } from "../../config/scopes.ts";
import type { CodePiece } from "../../scripts/hook-code.ts";
import { readHookCode } from "../../scripts/hook-code.ts";
import { packFilesUsedBy } from "../../scripts/pack-code.ts";
import { variablesIn } from "../../scripts/variables.ts";
import type { Locations } from "../../workspace/locations.ts";
import { mayBeCredential } from "../reach/credentials.ts";
import { loadsCode, withheldVariables } from "../reach/environment.ts";
import type { SandboxRequest } from "../reach/request.ts";
import type { Need } from "./need.ts";
import { NEEDS_ENV_FILE, offer } from "./need.ts";

/** What a hook's code reads of the variables that the agent has and the hook lacks. No system call shows this. */
export function variableNeeds(request: SandboxRequest, modules: readonly string[]): Need[] {
  const { hook, locations, environment } = request;
  const pieces =
    hook.handler.type === "command" ? piecesOf(hook.handler, hook.scope, locations) : modules.map(moduleAsPiece);
  const studied = pieces.map(variablesIn);
  const assigned = new Set(studied.flatMap((piece) => piece.assigned));
  const named = new Set(studied.flatMap(({ uses }) => uses.map(({ name }) => name))).difference(assigned);

  return withheldVariables(request)
    .filter((name) => named.has(name))
    .map((name) => {
      if (name === "CLAUDE_ENV_FILE") return NEEDS_ENV_FILE;
      const isCredential = mayBeCredential(name, environment[name]);
      const warning = isCredential ? "that may be a credential" : "that can make a program load other code";
      if (isCredential || loadsCode(name)) return offer(`read $${name}`, { env: [name] }, { warning, choice: "env" });
      // No name proves a variable harmless, so someone else's hook never gets one by a plain yes.
      return offer(`read $${name}`, { env: [name] }, SCOPES[hook.scope].needsApproval ? { choice: "env" } : undefined);
    });
}

function piecesOf(handler: CommandHandler, scope: Scope, locations: Locations): CodePiece[] {
  const { pieces } = readHookCode(handler, scope, locations, new Map());
  const known = new Set(pieces.map(({ path }) => path));
  const more = packFilesUsedBy(handler).filter((path) => !known.has(path) && languageByName(path));
  return [...pieces, ...more.map((path) => pieceOfFile(path, tryReadText(path) ?? ""))];
}

function moduleAsPiece(source: string): CodePiece {
  return pieceOfFile("module.ts", source);
}

/** A file as far as its variables are concerned. */
function pieceOfFile(path: string, text: string): CodePiece {
  const language = languageOfFile(path, text);
  const code = withoutComments(text, language);
  const isShell = language === "shell";
  return { path, text, code, commands: [], shell: isShell ? [code] : [], foreign: isShell ? [] : [code] };
}
