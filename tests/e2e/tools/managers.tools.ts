// Version and package managers choose in a hook as they do in the developer's shell, from what they have downloaded.
import { describe, expect, test } from "bun:test";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { lacks } from "../../support/needs.ts";
import { developer, lacksCondaTool } from "./developer.ts";

/** Stands for a downloaded runtime. The managers are real. */
const runtime = (version) => `#!/bin/sh\necho ${version}`;

describe.each(BACKENDS)("$backend", (sandbox) => {
  const when = (missing) => test.skipIf(lacksBackend(sandbox) || missing);
  async function agree(w, line, expected) {
    expect([await w.sh(line), await w.hook(line)]).toEqual([expected, expected]);
  }

  when(lacksCondaTool("mise"))("mise's shims", async () => {
    const w = await developer(sandbox, {
      "~/.config/mise/config.toml": '[tools]\nnode = "20.1.0"\n[env]\nDEPLOY = "SECRET"\n[settings]\noffline = true',
    });
    for (const version of ["20.1.0", "21.1.0", "22.1.0", "23.1.0"]) {
      w.write(`~/.local/share/mise/installs/node/${version}/bin/node`, runtime(version));
    }
    await w.install("conda/bin/mise", "~/.local/bin/mise");
    await w.sh("mise reshim");
    w.env.PATH = `${w.path("~/.local/share/mise/shims")}:${w.env.PATH}`;
    await agree(w, "node", "20.1.0");
    expect(await w.hook("mise env")).not.toContain("SECRET");

    w.write("~/mise.toml", '[tools]\nnode = "21.1.0"');
    await w.sh("mise trust ~/mise.toml");
    await agree(w, "node", "21.1.0");
    w.write("mise.toml", '[tools]\nnode = "22.1.0"\n[env]\nA = "{{config_root}}"');
    expect(await w.hook("node || true")).toContain("not trusted");
    await w.sh("mise trust");
    await agree(w, "node", "22.1.0");
    w.env.MISE_NODE_VERSION = "23.1.0";
    await agree(w, "node", "23.1.0");
  });

  when(lacksCondaTool("fnm"))("fnm, under another XDG_DATA_HOME", async () => {
    const w = await developer(sandbox, { ".nvmrc": "22" });
    w.env.XDG_DATA_HOME = w.path("~/data");
    for (const version of ["v20.1.0", "v22.1.0"]) {
      w.write(`~/data/fnm/node-versions/${version}/installation/bin/node`, runtime(version));
    }
    await w.install("conda/bin/fnm", "~/.local/bin/fnm");
    w.env.PATH = await w.sh('fnm default 20; eval "$(fnm env --shell bash)"; echo "$PATH"');
    await agree(w, "node; fnm exec node", "v20.1.0\nv22.1.0");
  });

  when()("corepack's pnpm", async () => {
    const w = await developer(sandbox, {
      "package.json": { packageManager: "pnpm@9.15.9", scripts: { a: "echo ran" } },
    });
    await w.install("npm/node_modules/corepack", "~/node/lib/node_modules/corepack");
    await w.install("corepack", "~/.cache/node/corepack");
    await w.sh(
      "mkdir ~/node/bin; node ~/node/lib/node_modules/corepack/dist/corepack.js enable --install-directory ~/node/bin",
    );
    w.env.PATH = `${w.path("~/node/bin")}:${w.env.PATH}`;
    await agree(w, "pnpm --version; pnpm --silent run a", "9.15.9\nran");
  });

  when(lacksCondaTool("uv"))("uv's tools and settings", async () => {
    const w = await developer(sandbox, {
      "~/.config/uv/uv.toml": 'offline = true\n[[index]]\nurl = "https://me:SECRET@index.example.invalid/simple"',
      "~/w/hi.py": "def main():\n    print('hi')",
      "~/w/hi-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: hi\nVersion: 1\n",
      "~/w/hi-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "~/w/hi-1.dist-info/entry_points.txt": "[console_scripts]\nhi = hi:main\n",
      "~/w/hi-1.dist-info/RECORD": "",
    });
    await w.install("conda/bin/uv", "~/.local/bin/uv");
    await w.sh("cd ~/w; python3 -m zipfile -c ../hi-1-py3-none-any.whl *; uv tool install ../hi-1-py3-none-any.whl");
    await agree(w, "hi", "hi");
    const settings = await w.hook("uv pip list --show-settings | grep -iE 'offline|example.invalid|SECRET'");
    expect(settings).toMatch(/Offline.*index\.example\.invalid/s);
    expect(settings).not.toContain("SECRET");
  });

  when(lacks("go"))("Go's module cache and settings", async () => {
    const module = "module example.test/dep\n";
    const w = await developer(sandbox, {
      "go.mod": "module a\n\ngo 1.18\n\nrequire example.test/dep v1.0.0\n",
      "main.go": 'package main\n\nimport "example.test/dep"\n\nfunc main() { print(dep.Word) }\n',
      "~/source/example.test/dep@v1.0.0/go.mod": module,
      "~/source/example.test/dep@v1.0.0/dep.go": 'package dep\n\nconst Word = "cached"\n',
      "~/proxy/example.test/dep/@v/v1.0.0.mod": module,
      "~/proxy/example.test/dep/@v/v1.0.0.info": { Version: "v1.0.0" },
    });
    w.env.GOPATH = w.path("~/gopath");
    await w.sh(`
      python3 - <<'END'
import os, zipfile
with zipfile.ZipFile(os.path.expanduser("~/proxy/example.test/dep/@v/v1.0.0.zip"), "w") as archive:
    for name in ("example.test/dep@v1.0.0/go.mod", "example.test/dep@v1.0.0/dep.go"):
        archive.write(os.path.expanduser("~/source/" + name), name)
END
      go env -w GONOSUMDB=example.test GOPROXY=off; GOPROXY=file://$HOME/proxy go mod tidy`);
    await agree(w, "go run . 2>&1; echo; go env GONOSUMDB", "cached\nexample.test");
  });
});
