// An everyday monorepo, with each of its tools as a hook that has no grants.
import { describe, expect, test } from "bun:test";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { lacks } from "../../support/needs.ts";
import { developer, lacksCondaTool } from "./developer.ts";

const MONOREPO = {
  "package.json": { private: true, type: "module", workspaces: ["packages/*"] },
  "tsconfig.json": {
    compilerOptions: { incremental: true, module: "nodenext", outDir: "dist", types: [], skipLibCheck: true },
    files: ["packages/web/sum.ts"],
  },
  "eslint.config.js": 'export default [{ rules: { "prefer-const": "error" } }];',
  "packages/web/package.json": { name: "web", version: "1.0.0", type: "module" },
  "packages/web/sum.ts": "export const sum = (a: number, b: number) => a + b;",
  "packages/web/main.ts": 'import { sum } from "./sum.ts"; console.log(`sum ${sum(1, 2)}`);',
  "packages/web/old.js": "let a = 1; export { a };",
  "packages/web/sum.test.ts":
    'import { expect, test } from "vitest"; import { sum } from "./sum.ts"; test("sum", () => expect(sum(1, 2)).toBe(3));',
  "pyproject.toml": '[project]\nname = "api"\nversion = "1"\nrequires-python = ">=3.8"',
  "api/double.py": "def double(a):\n    return 2 * a\n",
  "api/test_double.py": "from double import double\ndef test_double():\n    assert double(2) == 4\n",
  "go.mod": "module example.test/service\n\ngo 1.18\n",
  "service/a_test.go": 'package service\n\nimport "testing"\n\nfunc TestA(t *testing.T) { t.TempDir() }\n',
  ".claude/settings.json": {},
  ".vscode/tasks.json": {},
  ".husky/pre-commit": "npx eslint .",
  "~/.npmrc": "save-exact=true\n//registry.example.invalid/:_authToken=SECRET\n",
};

describe.each(BACKENDS)("$backend", (sandbox) => {
  const when = (missing) => test.skipIf(lacksBackend(sandbox) || missing);
  async function withPackages() {
    const w = await developer(sandbox, MONOREPO);
    await w.install("npm/node_modules", "node_modules");
    return w;
  }
  const sharedFiles = 'find "$TMPDIR" "$HOOKCAGE_CACHE_DIR" -type f';

  when()("tsx, which leaves no code where other hooks write", async () => {
    expect(await (await withPackages()).hook(`npx tsx packages/web/main.ts; ${sharedFiles}`)).toBe("sum 3");
  });

  when()("jiti, which leaves none in node_modules either", async () => {
    const w = await withPackages();
    expect(await w.hook(`npx jiti packages/web/main.ts; ${sharedFiles}`)).toBe("sum 3");
    expect(w.exists("node_modules/.cache/jiti")).toBe(false);
  });

  when()("vitest", async () => {
    expect(await (await withPackages()).hook("NO_COLOR=1 npx vitest run")).toContain("1 passed");
  });

  when()("eslint --cache --fix", async () => {
    const w = await withPackages();
    expect(await w.hook("npx eslint --cache --fix .")).toBe("");
    expect([w.read("packages/web/old.js"), w.exists(".eslintcache")]).toEqual(["const a = 1; export { a };", true]);
  });

  when()("tsc", async () => {
    const w = await withPackages();
    expect(await w.hook("npx tsc")).toBe("");
    expect(w.read("dist/sum.js")).toContain("(a, b) => a + b");
  });

  when()("npm install of a package that ships editor settings, with the user's settings", async () => {
    const w = await developer(sandbox, { ...MONOREPO, "package/.vscode/tasks.json": {}, "package/.envrc": "" });
    w.write("package/package.json", { name: "dep", version: "1.0.0" });
    await w.sh("tar czf dep.tgz package; rm -r package");
    expect(await w.hook("npm install --offline --silent ./dep.tgz; npm config get save-exact")).toBe("true");
    expect(w.exists("node_modules/dep/.vscode/tasks.json") && w.exists("package-lock.json")).toBe(true);
  });

  when(lacks("pytest-3"))("pytest with coverage", async () => {
    const w = await developer(sandbox, MONOREPO);
    const output = await w.hook("pytest-3 -q --cov=api api");
    expect(output).toMatch(/TOTAL.*100%.*1 passed in/s);
    expect(w.exists(".coverage") && w.exists(".pytest_cache")).toBe(true);
  });

  when(lacksCondaTool("uv"))("uv run, which makes the project's environment", async () => {
    const w = await developer(sandbox, MONOREPO);
    await w.install("conda/bin/uv", "~/.local/bin/uv");
    expect(await w.hook("uv run -q --offline python -c 'import sys; print(sys.prefix)'")).toBe(w.path(".venv"));
  });

  when(lacks("go"))("go vet and go test", async () => {
    expect(await (await developer(sandbox, MONOREPO)).hook("go vet ./service; go test ./service")).toStartWith("ok");
  });

  when(lacks("git-lfs"))("git status and diff through Git LFS", async () => {
    const w = await developer(sandbox, { "a.bin": "one", "b.bin": "same" });
    await w.sh("git lfs install; git lfs track '*.bin'; git add .");
    await w.git("commit", "-qm", "First");
    await w.sh("echo longer > a.bin; touch -d tomorrow b.bin");
    expect(await w.hook("git status --short; git diff | grep '^.size'")).toBe(" M a.bin\n-size 3\n+size 7");
  });
});
