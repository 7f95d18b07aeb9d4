import { mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BunPlugin } from "bun";

const ROOT = dirname(import.meta.dir);

/** jsonc-parser's entry point also loads its formatter, whose tables take longer to build than an event to handle. */
const parserOnly: BunPlugin = {
  name: "jsonc-parser without its formatter",
  setup(build) {
    build.onResolve({ filter: /^jsonc-parser$/ }, ({ importer }) => {
      const entry = importer.endsWith("/jsonc/parse.ts") ? "impl/parser.js" : "main.js";
      return { path: Bun.resolveSync(`jsonc-parser/lib/esm/${entry}`, ROOT) };
    });
  },
};

/** The executable has no node_modules to read declarations from, so it carries the result of reading them now. */
const packedTypes: BunPlugin = {
  name: "type declarations for init",
  setup(build) {
    build.onLoad({ filter: /\/lib\/scaffold\/packed-types\.ts$/ }, async () => {
      const { PACKED_TYPES } = await import("../lib/scaffold/packed-types.ts");
      return { contents: `export const PACKED_TYPES = "${PACKED_TYPES}";`, loader: "js" };
    });
  },
};

/**
 * Bundles each module of lib/roles by itself first. Sharing code with the other commands would scatter a role over
 * dozens of chunks and keep exports it never uses, and loading those costs more than handling an event.
 */
function separateRoles(folder: string): BunPlugin {
  return {
    name: "a bundle for each role",
    setup(build) {
      build.onResolve({ filter: /^\.\/roles\// }, async ({ path, importer }) => {
        const { outputs } = await Bun.build({
          entrypoints: [join(dirname(importer), path)],
          outdir: join(folder, path),
          target: "bun",
          splitting: true,
          plugins: [parserOnly],
        });
        return { path: outputs.find(({ kind }) => kind === "entry-point")?.path ?? path };
      });
    },
  };
}

export interface CompileOptions {
  readonly outfile: string;
  readonly entry?: string;
  /** The Bun runtime to build on, for another machine's architecture. */
  readonly runtime?: { readonly target: Bun.Build.CompileTarget; readonly executablePath: string };
}

/** Compiles one self-contained executable, and puts it in place in one step. */
export async function compile({ outfile, entry = join(ROOT, "lib/main.ts"), runtime }: CompileOptions): Promise<void> {
  const draft = `${outfile}.${process.pid}.tmp`;
  mkdirSync(dirname(outfile), { recursive: true });
  await Bun.build({
    entrypoints: [entry],
    format: "esm",
    splitting: true,
    bytecode: true,
    minify: true,
    plugins: [parserOnly, packedTypes, separateRoles(`${draft}.roles`)],
    compile: {
      ...runtime,
      outfile: draft,
      // The working folder is someone else's repository, and these two would run its code before ours.
      autoloadBunfig: false,
      autoloadDotenv: false,
      autoloadTsconfig: false,
      // Only lets the resolver read "main" and "exports", to find the packages that a plugin imports.
      autoloadPackageJson: true,
    },
  });
  rmSync(`${draft}.roles`, { recursive: true, force: true });
  renameSync(draft, outfile);
}
