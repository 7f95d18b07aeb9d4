// Sets up the TypeScript recipes as they are printed.
import { onTestFinished } from "bun:test";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../support/world.ts";
import { fileNamedBy, readMarkdown, readPage } from "./markdown.ts";

const [, ...SECTIONS] = readFileSync(join(ROOT, "docs/typescript-recipes.md"), "utf8").split("\n## ");

export const TITLES = SECTIONS.map((text) => text.split("\n")[0]);

/** The approver's recipe links to its plugin. */
const APPROVER = readPage("docs/plugins.md").blocks.find((block) => fileNamedBy(block)?.endsWith("/read-only.ts"));

function installPackage(w, name) {
  cpSync(join(ROOT, "node_modules", name), w.path(`node_modules/${name}`), { recursive: true, dereference: true });
}

/** Saves a recipe's files, with each key of `changes` replaced by its value, and approves them. */
export async function follow(w, title, changes = {}) {
  const section = SECTIONS.find((text) => text.startsWith(title));
  const { blocks, links } = readMarkdown(section);
  if (links.includes("plugins.md#approving-calls")) blocks.push(APPROVER);
  for (const block of blocks.filter(fileNamedBy)) {
    let code = block.code;
    for (const [from, to] of Object.entries(changes)) code = code.replaceAll(from, to);
    // The world keeps its choice of backend in the user's hook file.
    if (w.path(fileNamedBy(block)) === w.userFile) w.userHooks(Bun.JSONC.parse(code).hooks);
    else w.write(fileNamedBy(block), code);
  }
  if (section.includes("npm install --save-dev leven")) installPackage(w, "leven");
  if (section.includes(".bin/prettier")) {
    installPackage(w, "prettier");
    mkdirSync(w.path("node_modules/.bin"));
    symlinkSync("../prettier/bin/prettier.cjs", w.path("node_modules/.bin/prettier"));
  }
  if (w.exists(".hookcage")) await w.trust();
  return w;
}

async function freezeDeploys(request) {
  const { tool_input } = await request.json();
  const frozen = tool_input.command.includes("deploy");
  return Response.json(frozen ? { allowed: false, reason: "Deploys are frozen." } : { allowed: true });
}

/** The policy service, until the current test ends. */
export function startPolicy({ port = 0, fetch = freezeDeploys } = {}) {
  const server = Bun.serve({ hostname: "127.0.0.1", port, fetch });
  onTestFinished(() => server.stop(true));
  return server;
}
