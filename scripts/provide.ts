import { readFileSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { messageOf } from "../lib/base/errors.ts";
import { lstat, makePrivateFolder, tryReadText } from "../lib/base/system/files.ts";
import { sha256 } from "../lib/base/system/sha256.ts";

// Started by bin/provide.sh. The engine only runs compiled, so an installed package builds itself on first use.

const ROOT = dirname(import.meta.dir);

/** Changes with anything that goes into the executable. Dependencies count through their pins in package.json. */
function sourceDigest(): string {
  const hash = new Bun.CryptoHasher("sha256").update(Bun.revision);
  const sources = ["lib", "plugins", "scripts"].flatMap((folder) => [...new Bun.Glob(`${folder}/**`).scanSync(ROOT)]);
  for (const path of ["package.json", ...sources.sort()])
    hash.update(`${path}\0`).update(readFileSync(join(ROOT, path)));
  return hash.digest("hex");
}

/**
 * Each installed copy of the package has one path, which upgrades keep, so that agents can be registered with it.
 * It is outside the package, which may be read-only, or inside a workspace that hooks can write.
 */
async function provide(home: string): Promise<string> {
  if (!isAbsolute(home)) throw new Error("HOME is not set to an absolute path");
  const folder = join(home, ".local/share/hookcage", sha256(ROOT).slice(0, 16));
  const [outfile, stamp] = [join(folder, "hookcage"), join(folder, "built-from")];
  const origin = `${ROOT}\n${sourceDigest()}\n`;
  if (tryReadText(stamp) === origin && lstat(outfile)) return outfile;

  makePrivateFolder(folder);
  // Bun keeps a temporary copy of the executable in the working folder.
  process.chdir(folder);
  await (await import("./compile.ts")).compile({ outfile });
  writeFileSync(stamp, origin);
  return outfile;
}

try {
  console.log(await provide(process.argv[2] ?? ""));
} catch (error) {
  const causes = error instanceof AggregateError ? error.errors : [error];
  console.warn(`hookcage: Cannot build the executable in ~/.local/share/hookcage: ${causes.map(messageOf).join("; ")}`);
  process.exit(1);
}
