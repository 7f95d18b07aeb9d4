// Each function gives what is wrong with one kind of example, and nothing when it is right.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { parseJsonc, valueAt } from "../../../lib/base/jsonc/parse.ts";
import { readShell } from "../../../lib/base/shell/commands.ts";
import { describeIssue } from "../../../lib/base/text/describe-issue.ts";
import { COMMANDS } from "../../../lib/cli/commands.ts";
import { parseCommandLine } from "../../../lib/cli/common/arguments.ts";
import { CaseFileSchema } from "../../../lib/cli/test/case-schema.ts";
import { parseHookFile } from "../../../lib/core/config/parse-hook-file.ts";
import { isKnownEvent } from "../../../lib/core/event/events.ts";
import { loadBuiltin } from "../../../plugins/index.ts";
import { ROOT } from "../../support/world.ts";
import { fileNamedBy, readPage } from "./markdown.ts";

function schemaFaults(schema, value) {
  return (v.safeParse(schema, value).issues ?? []).map((issue) => describeIssue(issue));
}

async function hookFileFaults(block) {
  const scope = { "~": "user", "/": "org" }[fileNamedBy(block)?.[0]] ?? "repo";
  const { hooks, problems } = parseHookFile(block.code, { path: "example", scope });
  const faults = problems.map(({ message }) => message);
  for (const { event, handler } of hooks) {
    if (!isKnownEvent(event)) faults.push(`unknown event ${event}`);
    const builtin = (await loadBuiltin(handler.name))?.default;
    if (builtin?.schema) faults.push(...schemaFaults(builtin.schema, handler.options ?? {}));
    if (Array.isArray(builtin?.events) && !builtin.events.includes(event))
      faults.push(`${handler.name} under ${event}`);
  }
  return faults;
}

/** A block may be a whole value, some properties out of an object, or JSON Lines. */
export async function jsonFaults(block) {
  const { language, code } = block;
  try {
    if (language === "jsonc" && /"hooks"\s*:/.test(code)) return await hookFileFaults(block);
    const isFragment = /^(\s*\/\/.*\n)*\s*"/.test(code);
    const text = isFragment ? `{${code}}` : /^(\{.*\}\n){2,}$/.test(code) ? `[${code.replaceAll("\n", ",")}]` : code;
    const value = valueAt(parseJsonc("example", text));
    return value.cases && !("passed" in value) ? schemaFaults(CaseFileSchema, value) : [];
  } catch (error) {
    return [error.message];
  }
}

export async function shellFaults({ language, code }) {
  const script = language === "console" ? (code.match(/(?<=^\$ ).*/gm) ?? []).join("\n") : code;
  const { commands, complete } = readShell(script);
  const faults = complete ? [] : ["not valid shell"];
  for (const { argv } of commands.filter(({ program }) => program === "hookcage")) {
    const [, name = "help", ...words] = argv;
    if (["help", "--help", "-h", "--version", "-V"].includes(name)) continue;
    try {
      if (!COMMANDS[name]) throw new Error("no such command");
      parseCommandLine(name, (await COMMANDS[name]()).command, words);
    } catch (error) {
      faults.push(`${argv.join(" ")}: ${error.message}`);
    }
  }
  return faults;
}

export function linkFaults(page, links) {
  return links.filter((link) => {
    if (/^[a-z]+:/.test(link)) return false;
    const [path, anchor] = decodeURI(link).split("#");
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    return anchor !== undefined && target.endsWith(".md") && !readPage(target).anchors.includes(anchor);
  });
}
