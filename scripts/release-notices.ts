import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOT = dirname(import.meta.dir);

/** THIRD-PARTY-NOTICES.md, followed by the licence of everything in `modules`, a production install's node_modules. */
export function thirdPartyNotices(modules: string): string {
  const manifests = ["*/package.json", "@*/*/package.json", "**/node_modules/*/package.json"];
  const folders = manifests.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(modules)]).map(dirname);
  // Bun's own packages hold no licence text. The notice for them all is among the pages in bun-types.
  const bundled = folders.filter((folder) => !/^(bun|bun-types|@oven\/.*)$/.test(folder)).sort();
  const types = join(modules, "bun-types");
  const bunNotice = readFileSync(join(types, "docs/project/license.mdx"), "utf8");
  return [
    readFileSync(join(ROOT, "THIRD-PARTY-NOTICES.md"), "utf8"),
    section(`Bun ${Bun.version} (its notice as of version ${manifestOf(types).version})`, bunNotice),
    ...bundled.map((folder) => packageNotice(join(modules, folder))),
  ].join("\n");
}

function packageNotice(folder: string): string {
  const { name, version, license } = manifestOf(folder);
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (files.length === 0) throw new Error(`Cannot release: ${name} comes with no licence text`);
  const texts = files.sort().map((file) => readFileSync(join(folder, file), "utf8"));
  return section(`${name} ${version} (${license})`, texts.join("\n"));
}

function manifestOf(folder: string): Record<"name" | "version" | "license", string> {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

function section(title: string, text: string): string {
  return `## ${title}\n\n~~~~\n${text.trim()}\n~~~~\n`;
}
