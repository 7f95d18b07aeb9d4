import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { $ } from "bun";
import { sha256 } from "../lib/base/system/sha256.ts";
import { version } from "../package.json";
import { compile } from "./compile.ts";
import { thirdPartyNotices } from "./release-notices.ts";

// Writes release/: an archive for each processor, the npm package and SHA256SUMS.

const ROOT = dirname(import.meta.dir);
const OUTPUT = join(ROOT, "release");
const RUNTIMES = { x64: "@oven/bun-linux-x64", arm64: "@oven/bun-linux-aarch64" } as const;
type Processor = keyof typeof RUNTIMES;

const scratch = mkdtempSync(join(tmpdir(), "hookcage-release-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** Installs from bun.lock, so that the runtime for another processor is checked against a recorded digest too. */
async function installForEveryProcessor(): Promise<string> {
  for (const file of ["package.json", "bun.lock"]) cpSync(join(ROOT, file), join(scratch, file));
  const selection = ["--production", "--omit=peer", "--cpu=*", "--linker=hoisted"];
  await $`${process.execPath} install --frozen-lockfile --ignore-scripts --silent ${selection}`.cwd(scratch);
  return join(scratch, "node_modules");
}

async function buildArchive(processor: Processor, modules: string, notices: string): Promise<void> {
  const name = `hookcage-${version}-linux-${processor}`;
  const folder = join(scratch, name);
  const outfile = join(folder, "hookcage");
  const executablePath = join(modules, RUNTIMES[processor], "bin/bun");
  await compile({ outfile, runtime: { target: `bun-linux-${processor}`, executablePath } });
  if (processor === process.arch) await $`${outfile} --version`;

  for (const path of ["LICENSE", "CHANGELOG.md", "docs"])
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  writeFileSync(join(folder, "THIRD-PARTY-NOTICES.md"), notices);
  // Nothing about the builder or the time of day goes into the archive.
  const neutral = [
    "--sort=name",
    "--mtime=2000-01-01Z",
    "--owner=0",
    "--group=0",
    "--numeric-owner",
    "--mode=u=rwX,go=rX",
  ];
  await $`tar --create --gzip ${neutral} --file ${join(OUTPUT, `${name}.tar.gz`)} ${name}`.cwd(scratch);
}

rmSync(OUTPUT, { recursive: true, force: true });
mkdirSync(OUTPUT);
const modules = await installForEveryProcessor();
const notices = thirdPartyNotices(modules);
for (const processor of Object.keys(RUNTIMES) as Processor[]) await buildArchive(processor, modules, notices);
await $`${process.execPath} pm pack --destination ${OUTPUT}`.cwd(ROOT).quiet();

const files = readdirSync(OUTPUT).sort();
const sums = files.map((file) => `${sha256(readFileSync(join(OUTPUT, file)))}  ${file}\n`).join("");
writeFileSync(join(OUTPUT, "SHA256SUMS"), sums);
console.log(`${sums}Written to ${OUTPUT}`);
