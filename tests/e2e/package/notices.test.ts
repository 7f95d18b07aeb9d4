import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const ROOT = join(import.meta.dir, "../../..");

/** The name and licence of everything that the package in `folder` depends on, apart from the Bun runtime. */
function dependenciesOf(folder) {
  const manifest = (path) => JSON.parse(readFileSync(join(path, "package.json"), "utf8"));
  const names = Object.keys(manifest(folder).dependencies ?? {}).filter((name) => name !== "bun");
  return names.flatMap((name) => {
    const installed = join(ROOT, "node_modules", name);
    return [`${name} ${manifest(installed).license}`, ...dependenciesOf(installed)];
  });
}

test("the third-party notices list every package in the executable, with its licence", () => {
  const rows = readFileSync(join(ROOT, "THIRD-PARTY-NOTICES.md"), "utf8").matchAll(/^\| `(.+?)` *\|.+?\| (\S+)/gm);
  expect(new Set([...rows].map(([, name, licence]) => `${name} ${licence}`))).toEqual(new Set(dependenciesOf(ROOT)));
});
