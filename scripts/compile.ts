import { mkdirSync, renameSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BunPlugin } from "bun";

const ROOT = dirname(import.meta.dir);

/** The executable has no files to read declarations, the bridge or the unit tests' runner from, so it carries them. */
const readNow: BunPlugin = {
  name: "texts for init, install and test",
  setup(build) {
    build.onLoad(
      { filter: /\/lib\/cli\/(init\/packed-types|install\/bridge-source|test\/runner-source)\.ts$/ },
      async ({ path }) => {
        const texts = Object.entries(await import(path));
        const contents = texts.map(([name, text]) => `export const ${name} = ${JSON.stringify(text)};`).join("");
        return { contents, loader: "js" };
      },
    );
  },
};

const ROLES = ["client", "hook"];

/**
 * Gives each of `ROLES` a copy of all it imports, since they start anew for every event. Sharing code with the other
 * commands would scatter them over dozens of chunks, and loading those costs more than their work.
 */
const separateRoles = (rewrite: Rewrite): BunPlugin => ({
  name: "a copy of the code for each role",
  setup(build) {
    build.onResolve({ filter: /^(?!node:|bun:)/ }, ({ path, importer }) => {
      const [file = "", inherited] = importer.split(/\?role=(\w+)$/);
      const role = inherited ?? ROLES.find((name) => path === `./roles/${name}.ts`);
      // The built-ins get the same API as any plugin. Left alone, the name would lead to the whole library.
      const local = path === "hookcage" ? join(ROOT, "lib/core/plugin/api.ts") : path;
      // jsonc-parser's entry point also loads its formatter, whose tables take longer to build than an event to handle.
      const wanted =
        path === "jsonc-parser"
          ? `${path}/lib/esm/${file.endsWith("/parse.ts") ? "impl/parser.js" : "main.js"}`
          : local;
      if (!role && wanted === path) return undefined;
      return { path: `${Bun.resolveSync(wanted, dirname(file))}${role ? `?role=${role}` : ""}` };
    });
    build.onLoad({ filter: /\?role=\w+$|\/lib\/.*\.ts$/ }, async ({ path }) => {
      const file = path.replace(/\?role=\w+$/, "");
      return {
        contents: rewrite(await Bun.file(file).text(), file),
        loader: file.endsWith(".ts") ? "ts" : "js",
      };
    });
  },
});

type Rewrite = (source: string, path: string) => string;

export interface CompileOptions {
  readonly outfile: string;
  readonly entry?: string;
  /** Changes our modules, for the profiler. */
  readonly rewrite?: Rewrite;
  /** The Bun runtime to build on, for another machine's architecture. */
  readonly runtime?: { readonly target: Bun.Build.CompileTarget; readonly executablePath: string };
}

/** Compiles one self-contained executable, and puts it in place in one step. */
export async function compile(options: CompileOptions): Promise<void> {
  const { outfile, entry = join(ROOT, "lib/main.ts"), rewrite = (source) => source, runtime } = options;
  // Its name is built in, so only its folder may differ from one build to the next.
  const draft = join(`${outfile}.${process.pid}.tmp`, "hookcage");
  mkdirSync(dirname(draft), { recursive: true });
  await Bun.build({
    entrypoints: [entry],
    format: "esm",
    splitting: true,
    bytecode: true,
    minify: true,
    plugins: [readNow, separateRoles(rewrite)],
    compile: {
      ...runtime,
      outfile: draft,
      // The working folder is someone else's repository, and these two would run its code before ours.
      autoloadBunfig: false,
      autoloadDotenv: false,
      autoloadTsconfig: false,
      // Only lets the resolver read "main" and "exports", to find the packages that a plugin imports.
      autoloadPackageJson: true,
      // Nearly all our code runs once. Compiling it, on threads started for the purpose, costs more than it saves.
      jitPolicy: 50,
    },
  });
  renameSync(draft, outfile);
  rmdirSync(dirname(draft));
}
