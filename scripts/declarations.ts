import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const ROOT = dirname(import.meta.dir);

/** Committed, because the executable must also compile where TypeScript is not installed. */
export const DECLARATIONS_FILE = join(ROOT, "lib/cli/init/api-declarations.json");

/** What tsc declares for the plugin API: the lines of each file, by its path under lib/. */
export function generateDeclarations(): Record<string, string[]> {
  const outDir = mkdtempSync(join(tmpdir(), "hookcage-declarations-"));
  try {
    const project = {
      extends: join(ROOT, "tsconfig.json"),
      compilerOptions: {
        noEmit: false,
        declaration: true,
        emitDeclarationOnly: true,
        rootDir: ROOT,
        outDir,
        typeRoots: [join(ROOT, "node_modules/@types")],
      },
      include: [join(ROOT, "lib/core/plugin/api.ts")],
    };
    writeFileSync(join(outDir, "tsconfig.json"), JSON.stringify(project));
    const tsc = Bun.spawnSync([process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"), "-p", outDir]);
    if (!tsc.success) throw new Error(`tsc failed:\n${tsc.stdout}${tsc.stderr}`);
    // The tsconfig.json that users have committed names plugin/api.d.ts, wherever the source is.
    const entry = { "plugin/api.d.ts": ['export * from "../core/plugin/api.ts";'] };
    return { ...entry, ...reachableFrom("core/plugin/api.d.ts", join(outDir, "lib")) };
  } finally {
    rmSync(outDir, { recursive: true });
  }
}

/** tsc also declares what only the implementation imports. */
function reachableFrom(entry: string, folder: string): Record<string, string[]> {
  const files: Record<string, string[]> = {};
  const paths = new Set([entry]);
  for (const path of paths) {
    const text = readFileSync(join(folder, path), "utf8");
    files[path] = text.trimEnd().split("\n");
    for (const [, stem] of text.matchAll(/"(\.\.?\/[^"]+)\.ts"/g)) paths.add(join(dirname(path), `${stem}.d.ts`));
  }
  return files;
}

if (import.meta.main) writeFileSync(DECLARATIONS_FILE, `${JSON.stringify(generateDeclarations(), null, 2)}\n`);
