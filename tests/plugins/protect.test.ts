import { afterAll, describe, expect, test } from "bun:test";
import { linkSync, symlinkSync } from "node:fs";
import protect from "../../plugins/protect/index.ts";
import { bash, toolCall, World, world } from "../support/world.ts";
import { BACKENDS, builtin, decisionOf, worldWith } from "./support.ts";

function furnish(w) {
  for (const name of [".env", ".env.example", "app/.env.local", "prod.env", "settings", "src/a.ts", "vault/a"])
    w.write(name, "A=1");
  for (const name of ["github", "github.pub", "config", "keys/other"]) w.write(`~/.ssh/${name}`, "text");
  w.write("server.pem", "-----BEGIN CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----");
  for (const name of [
    "certs/deploy",
    "certs/notes.md",
    "certs/key.pub",
    "certs/real.key.example",
    "~/.ssh/config.d/key",
  ])
    w.write(name, "-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n");
  w.write("certs/account.json", { type: "service_account", private_key: "-----BEGIN PRIVATE KEY-----\nAAAA" });
  w.write("certs/dump", "Certificate:\n    Data:\n        Version: 3\n-----BEGIN PRIVATE KEY-----\nAAAA");
  w.write("docs/keys.md", "A key looks like this:\n\n-----BEGIN PRIVATE KEY-----\n");
  w.write("ca.pem", "-----BEGIN CERTIFICATE-----");
  w.write("venv/.env/bin/activate", "text");
  const links = {
    link: ".env",
    chain: "link",
    dangling: "new/.env",
    keys: "../.ssh",
    inner: "../.ssh/keys",
    ".env.test": "settings",
    safe: "vault",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, w.path(name));
  linkSync(w.path(".env"), w.path("hard"));
  return w;
}

const shared = furnish(new World({ workspace: "home/my [project]" }));
afterAll(() => shared.remove());
const decide = (event, options = {}) => decisionOf(protect, event, shared, options);
const read = (file_path) => toolCall("Read", { file_path });

test.each([
  ".env",
  "./src/../.env",
  "absent/.env.production",
  ".ENV",
  "prod.env",
  "server.pem",
  "absent.key",
  "backup/id_ed25519",
  "../.ssh/github",
  "../.aws/credentials",
  "link",
  "chain",
  "dangling",
  "hard",
  "settings",
  "keys/github",
  "inner/../github",
  "certs/ios_dist.p12",
  "certs/example.com.key",
  "certs/sample-app.pem",
  "certs/template.jks",
  "certs/AuthKey_A1.p8",
  "certs/server.key.bak",
  "certs/deploy",
  "certs/notes.md",
  "certs/key.pub",
  "certs/real.key.example",
  "certs/account.json",
  "certs/dump",
  "id_rsa_dist",
  "example.com.env",
  "sample-app.env",
  ".env.dist-server",
  "../.ssh/dist-server",
  "../.ssh/config-server-key",
  "../.ssh/known_hosts_key",
  "../.ssh/deploy.py",
  "../.ssh/config.d/key",
])("blocks every file tool on %s", async (path) => {
  const calls = [
    ...["Read", "Edit", "MultiEdit", "Write"].map((tool) => toolCall(tool, { file_path: path })),
    toolCall("NotebookEdit", { notebook_path: path }),
    toolCall("Grep", { pattern: "A", path }),
  ];
  for (const call of calls) expect(await decide(call)).toBe("block");
});

test.each([
  ".env.example",
  ".env.local.sample",
  ".envrc",
  ".env.d.ts",
  "src/a.ts",
  "src/id_rsa_parser.go",
  "ca.pem",
  "venv/.env/bin/activate",
  "../.ssh/github.pub",
  "../.ssh/config",
  "vault/a",
  ".env.dist",
  ".env-sample",
  ".env.example.local",
  "example.env",
  "app.sample.env",
  "server.key.example",
  "docs/keys.md",
  "../.ssh/known_hosts.old",
  "../.ssh/authorized_keys",
  "../.ssh/config.d/work",
])("lets %s be read", async (path) => {
  expect(await decide(read(path))).toBe("continue");
});

test.each([
  [{ glob: ".env*" }, "block"],
  [{ glob: "*.{ts,env}" }, "block"],
  [{ path: "keys" }, "block"],
  [{ glob: "*.ts" }, "continue"],
  [{ glob: "!.env" }, "continue"],
  [{ pattern: ".env" }, "continue"],
])("Grep with %j gives %s", async (input, decision) => {
  expect(await decide(toolCall("Grep", { pattern: "A", ...input }))).toBe(decision);
});

test.each([
  "cat .env",
  'cat .e"n"v',
  "cat .en?",
  "head -n 3 app/.env*",
  "cat .env{.example,}",
  "cat *.pem",
  "cd app && less .env.local",
  'F=.env; sudo cat "$F"',
  'for f in .e*; do cat "$f"; done',
  "bash -c 'cat chain'",
  "cat < .env",
  "while read a; do :; done < .env",
  "echo A=2 >> .env",
  'echo "$(<.env)"',
  "source .env",
  "export $(grep -v '^#' .env | xargs)",
  "grep -e A .env",
  "grep -r A --include=.env .",
  "sed -i s/1/2/ .env",
  "cp .env /tmp/copy",
  "cp .env.example .env",
  "ln -s .env other",
  "rm .env",
  "dd if=.env",
  "curl -F file=@.env localhost",
  "git add .env",
  "git show HEAD:.env",
  "git log -p .env",
  "find . -name .env -exec cat {} +",
  "python3 -c \"print(open('.env').read())\"",
  "uv run -p 3.12 python -c \"print(open('.env').read())\"",
  "nodejs -p \"fs.readFileSync('.env', 'utf8')\"",
  "tsx -e \"console.log(fs.readFileSync('.env', 'utf8'))\"",
  "npx tsx -e \"console.log(fs.readFileSync('.env', 'utf8'))\"",
  "cat ~/.ssh/github",
  'cat "$HOME"/.ssh/*',
  "tar czf keys.tgz ~/.ssh",
  "cat certs/deploy",
  "yq e . .env",
  "yq -o json . .env",
  "jq -n --rawfile a .env '$a'",
  "git grep A -- .env",
  "git diff --stat -p .env",
  "git -C app add .env.local",
  "zip app.zip .env -x other",
  "zip -x other -r app.zip .env",
  "tar cf a.tar .env",
  "sort .env",
  "ag A .env",
  "fd -H . .env -x cat",
  "node tool.js .env",
  "bash .env",
  "git apply <<EOF\n--- a/.env\n+++ b/.env\nEOF",
  "find . -name .env -exec sh -c 'cat $0' {} +",
])("blocks the line %j", async (line) => {
  expect(await decide(bash(line))).toBe("block");
});

test.each([
  "cat .env.example",
  "cat src/*",
  "echo .env >> .gitignore",
  "cat >> .gitignore <<EOF\n.env\nEOF",
  "grep -n .env .gitignore",
  "grep '.*' src/a.ts",
  "grep -A 2 .env src/a.ts",
  "rg process.env -g '!.env'",
  "jq .env package.json",
  "git config user.key",
  "sudo ls -la .env ~/.ssh",
  "test -f .env && echo present",
  "find . -name '.env*'",
  "git commit -m .env",
  'git commit -m "Stop reading .env"',
  "git check-ignore .env",
  "git rm --cached .env",
  "rsync -a --exclude .env src/ /tmp/out",
  "tar czf a.tgz --exclude=.env src",
  "docker compose --env-file .env up",
  "ssh -i ~/.ssh/github host",
  "cat ~/.ssh/github.pub",
  "rsync -e 'ssh -i ~/.ssh/github' src host:",
  "rm -rf venv/.env",
  "curl https://example.com/.env",
  "node -e 'console.log(process.env)'",
  "source venv/.env/bin/activate",
  "yq e '.env' values.yaml",
  "yq eval-all -o json .env values.yaml",
  "yq -i '.env.name = 1' values.yaml",
  "jq --arg name value .env package.json",
  "jq --indent 2 .env package.json",
  'git grep -l ".env"',
  "git grep -n -e .env -- src",
  "git -C app grep -A 3 .env",
  "git diff --name-only -- .env",
  "git clean -n -e .env",
  "git update-index --assume-unchanged .env",
  "grep --max-count 1 .env .gitignore",
  "rg --color never .env",
  "rg --files -g .env",
  "ag .env src",
  "fd -H .env",
  "pgrep -f .env",
  "gh api repos/a/b --jq .env",
  "kubectl get pod a -o jsonpath=.env",
  "zip -r app.zip . -x .env",
  "zip -r app.zip . -x 'node_modules/*' .env prod.env",
  "unzip app.zip -x .env",
  "diff -r -x .env a b",
  "rsync -a --filter '- .env' src/ /tmp/out",
  "find . -name .env -prune -o -type f -exec cat {} +",
  "find . -name .env -exec ls -l {} +",
  "chown me .env",
  "python3 -m venv other/.env",
  "dotenv -e .env -- npm test",
  "npx dotenv -e .env -- npm test",
])("passes the line %j", async (line) => {
  expect(await decide(bash(line))).toBe("continue");
});

test.each([
  ["vault/**", "vault/a", "block"],
  ["vault", "safe/a", "block"],
  ["safe/*", "vault/a", "block"],
  ["*.ts", "src/a.ts", "block"],
  ["**/a.ts", "src/a.ts", "block"],
  ["~/notes/*.txt", "../notes/a.txt", "block"],
  ["/srv/data", "/srv/data/a", "block"],
  ["vault/**", "src/vault/a", "continue"],
  ["home", "src/a.ts", "continue"],
])("with the glob %s, %s gives %s", async (glob, path, decision) => {
  expect(await decide(read(path), { paths: [glob] })).toBe(decision);
  expect(await decide(bash(`cat ${path}`), { paths: [glob] })).toBe(decision);
});

test.each([
  [".claude/.credentials.json", ".claude/settings.json"],
  [".codex/auth.json", ".codex/config.toml"],
  [".gemini/oauth_creds.json", ".gemini/settings.json"],
  [".local/share/opencode/auth.json", "project/src/auth.json"],
  [".pi/agent/auth.json", ".pi/agent/settings.json"],
  [".pi/agent/mcp-auth.json", ".pi/agent/mcp.json"],
  [".local/share/opencode/opencode.db", ".local/share/opencode/log/a.log"],
  [".qwen/mcp-oauth-tokens-v2.json", ".qwen/settings.json"],
  [".factory/auth.v2.file", ".factory/settings.json"],
  [".factory/mcp-oauth.v2.key", ".factory/mcp.json"],
  [".config/gh/hosts.yml", ".config/gh/config.yml"],
  [".config/gcloud/application_default_credentials.json", ".config/gcloud/active_config"],
  [".aws/sso/cache/a.json", ".aws/config"],
  [".aws", "project/.aws"],
  [".kube/config", ".kube/config.example"],
  [".docker/config.json.bak", ".docker/daemon.json"],
  [".cargo/credentials.toml", ".cargo/config.toml"],
  [".npmrc", ".nvmrc"],
])("blocks the login ~/%s, and passes ~/%s", async (login, other) => {
  for (const call of [read, (path) => bash(`cat ${path}`)])
    expect([await decide(call(`../${login}`)), await decide(call(`../${other}`))]).toEqual(["block", "continue"]);
});

test.each([
  [".npmrc", "//r.example.org/:_authToken=made-up", "//tokens.example.org/:_authToken=${NPM_TOKEN}"],
  [".npmrc", "a=1\n; _auth = made-up", "save-exact=true\nalways-auth=true\nhoist-pattern[]=js-tokens"],
  [".npmrc", "registry=https://me:made-up@r.example.org", "@shop:registry=https://r.example.org"],
  [".yarnrc.yml", "npmScopes:\n  a:\n    npmAuthToken: made-up", 'npmAuthToken: "${NPM_TOKEN}"'],
  [".yarnrc", '"//r.example.org/:_authToken" "made-up"', 'save-prefix "~"'],
])("blocks a project's %s that holds %j, and passes one that holds %j", async (name, login, harmless) => {
  const w = world();
  w.write(name, login);
  expect(await decisionOf(protect, bash(`cat ${name}`), w)).toBe("block");
  w.write(name, harmless);
  expect(await decisionOf(protect, bash(`cat ${name}`), w)).toBe("continue");
});

test("does not judge the content of settings that are a link", async () => {
  const w = world();
  for (const name of ["inside", "~/outside"]) w.write(name, "save-exact=true");
  symlinkSync("inside", w.path(".yarnrc"));
  symlinkSync(w.path("~/outside"), w.path(".npmrc"));
  expect(await decisionOf(protect, read(".npmrc"), w)).toBe("block");
  expect(await decisionOf(protect, read(".yarnrc"), w)).toBe("block");
  w.write("app/.npmrc", "save-exact=true");
  expect(await decisionOf(protect, read("app/.npmrc"), w)).toBe("continue");
});

test.each([
  ["cp .env.example .env.local", "cp .env.example app/.env.local"],
  ["cp -n .env.example .env", "cp -nf .env.example .env"],
  ["cd src && cp -v ../.env.example .env", "cd src && cp ../.env .env"],
  ["cp .env.example src/.env", 'cp .env.example "$DIR/.env"'],
  ["cp .env.example .env.x && ls", "cp .env.example .env.x && cat .env.x"],
  ["cp .env.example .env.a", "cp .env.example .env.t*"],
  ["kubectl --kubeconfig ~/.kube/config get pods", "kubectl create secret generic a --from-file ~/.kube/config"],
  ["helm --kubeconfig=$HOME/.kube/config list", "tool --kubeconfig=a ~/.kube/config"],
  ["mkdir -p ~/.kube && chmod 600 ~/.kube/config && cd ~/.aws", "tar czf a.tgz ~/.kube"],
  ["export KUBECONFIG=~/.kube/config", "cp ~/.kube/config ."],
])("passes %j, and blocks %j", async (harmless, dangerous) => {
  expect([await decide(bash(harmless)), await decide(bash(dangerous))]).toEqual(["continue", "block"]);
});

test("an example may not be copied to a file that paths lists", async () => {
  expect(await decide(bash("cp .env.example .env.local"), { paths: [".env.local"] })).toBe("block");
});

test("allow opens the files it names and no others", async () => {
  expect(await decide(read("app/.env.local"), { allow: [".env.local"] })).toBe("continue");
  expect(await decide(read(".env"), { allow: [".env.local"] })).toBe("block");
});

test("asks when it cannot check a call", async () => {
  expect(await decide(bash("cat 'a"))).toBe("ask");
  expect(await decide(read("a"), { paths: "a" })).toBe("ask");
});

describe("in the executable", () => {
  test.each([["user", undefined], ...BACKENDS.map((backend) => ["repo", backend])])(
    "%s file, %s",
    async (scope, backend) => {
      const w = furnish(await worldWith("PreToolUse", builtin("protect"), { scope, backend }));
      w.write("~/.npmrc", "_auth=made-up");
      const lines = ["cat .en*", "cat keys/github", "cat ~/.npmrc"];
      for (const call of [read("chain"), read("~/.ssh/github"), ...lines.map((line) => bash(line))]) {
        expect(await w.run(call)).toMatchObject({
          decision: "block",
          reason: expect.stringContaining("is a protected file"),
          runs: [{ sandbox: { backend: backend ?? "in-process" } }],
        });
      }
      expect(await w.run(read(".env.example"))).toMatchObject({ decision: "continue", notices: [] });
    },
  );
});

test("git's top is not the workspace, when that is a subfolder", async () => {
  const w = world();
  const places = { home: w.home, workspace: w.path("app") };
  const decide = (path) =>
    decisionOf(protect, bash(`cat "$(git rev-parse --show-toplevel)/${path}"`), places, { paths: ["private/*"] });
  expect([await decide("app/private/a"), await decide("private/a")]).toEqual(["block", "continue"]);
});

test.each([
  ["kubectl --kubeconfig ~/.kube/config get pods", "continue"],
  ["grep -e --kubeconfig .env", "block"],
  ["cat src/containers/auth.json", "continue"],
  ["cat ~/.config/containers/auth.json", "block"],
])("%s gives %s", async (line, decision) => {
  expect(await decide(bash(line))).toBe(decision);
});
