// Build tools work in a hook with no grants: with the user's settings and downloads, and without their credentials.
import { describe, expect, onTestFinished, test } from "bun:test";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { BACKENDS, lacksBackend } from "../../core/sandbox/matrix.ts";
import { lacks } from "../../support/needs.ts";
import { command, on, prompt } from "../../support/world.ts";
import { developer, lacksCondaTool, PREFIX } from "./developer.ts";

const CONDA = join(PREFIX, "conda");
const GIT = "git -c user.name=a -c user.email=a@example.com";
const homeOf = (program) => dirname(dirname(realpathSync(join(CONDA, "bin", program))));
const pom = (name, more = "") =>
  `<project><modelVersion>4.0.0</modelVersion><groupId>org.example</groupId><artifactId>${name}</artifactId>` +
  `<version>1.0</version>${more}</project>`;

/** Serves a folder until the developer has downloaded from it. */
function registry(w) {
  const fetch = async ({ url }) => {
    const file = Bun.file(w.path(`~/registry${new URL(url).pathname}`));
    return (await file.exists()) ? new Response(file) : new Response("", { status: 404 });
  };
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  onTestFinished(() => server.stop(true));
  return { url: `http://127.0.0.1:${server.port}`, stop: () => server.stop(true) };
}

/** What a hook can read of some files, whichever way it goes about that. */
async function readByHook(w, ...files) {
  w.userHooks(on("UserPromptSubmit", command(`cat ${files.join(" ")} 2>&1; true`)));
  return (await w.run(prompt())).context;
}

describe.each(BACKENDS)("$backend", (sandbox) => {
  const when = (missing) => test.skipIf(lacksBackend(sandbox) || missing);
  async function withConda(files) {
    const w = await developer(sandbox, files);
    w.env.PATH = `${w.env.PATH}:${CONDA}/bin`;
    return w;
  }

  when(lacksCondaTool("mvn"))("Maven, installed by SDKMAN", async () => {
    const parent = "<parent><groupId>org.example</groupId><artifactId>base</artifactId><version>1.0</version></parent>";
    const w = await withConda({
      "~/registry/org/example/base/1.0/base-1.0.pom": pom("base", "<packaging>pom</packaging>"),
      "pom.xml": pom("app", `${parent}<name>for \${team}</name>`),
    });
    const { url, stop } = registry(w);
    w.write(
      "~/.m2/settings.xml",
      `<settings><servers><server><id>ours</id><username>me</username><password>SECRET</password></server></servers>
      <mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>${url}</url></mirror></mirrors>
      <profiles><profile><id>a</id><properties><team>blue</team><gpg.passphrase>SECRET</gpg.passphrase></properties></profile></profiles>
      <activeProfiles><activeProfile>a</activeProfile></activeProfiles></settings>`,
    );
    // Java takes the home folder from the user database, and not from $HOME.
    w.write(".mvn/jvm.config", `-Duser.home=${w.home}`);
    await w.sh(`mkdir -p ~/.sdkman/candidates/maven; cd $_; cp -a ${homeOf("mvn")} 3.9; ln -s $PWD/3.9 current`);
    Object.assign(w.env, {
      JAVA_HOME: homeOf("java"),
      PATH: `${w.path("~/.sdkman/candidates/maven/current/bin")}:${w.env.PATH}`,
    });
    await w.sh("mvn -B validate");
    stop();

    expect(await w.hook("mvn -B validate")).toContain("Building for blue");
    expect(await readByHook(w, "~/.m2/settings.xml")).toMatch(/^(?!.*SECRET).*<mirror>/s);
  });

  when(lacksCondaTool("gradle"))("Gradle's wrapper", async () => {
    const w = await withConda({
      "~/registry/org/example/base/1.0/base-1.0.pom": pom("base"),
      "~/registry/org/example/base/1.0/base-1.0.jar": "stands for a library",
      "~/.gradle/gradle.properties": "kotlin.team=blue\nmavenPassword=SECRET\n",
      "settings.gradle": "",
    });
    const { url, stop } = registry(w);
    Object.assign(w.env, { JAVA_HOME: homeOf("java"), GRADLE_USER_HOME: w.path("~/.gradle") });
    w.write(
      "build.gradle",
      `repositories { maven { url = "${url}"; allowInsecureProtocol = true } }
      configurations { used }
      dependencies { used "org.example:base:1.0" }
      println "\${configurations.used.singleFile.name} \${findProperty("kotlin.team")} \${findProperty("mavenPassword")}"`,
    );
    const gradle = homeOf("gradle");
    await w.sh(`mkdir -p ~/packed/gradle-9; cp -a ${gradle}/bin ${gradle}/lib ~/packed/gradle-9
      $JAVA_HOME/bin/jar --create --no-compress --no-manifest --file ~/registry/gradle-9-bin.zip -C ~/packed .
      ${gradle}/bin/gradle -q --no-daemon wrapper --gradle-distribution-url ${url}/gradle-9-bin.zip
      ./gradlew --version`);
    stop();

    // Gradle looks for Maven's downloads in the home folder that the user database names, which is the real one.
    expect(await w.hook("./gradlew -q -Dmaven.repo.local=$TMPDIR help")).toContain("base-1.0.jar blue null");
  });

  when(lacksCondaTool("poetry"))("Poetry, with its environment outside the project", async () => {
    const w = await withConda({
      "pyproject.toml": '[project]\nname = "app"\n[tool.poetry]\npackage-mode = false',
      "~/.config/pypoetry/config.toml":
        '[installer]\nmax-workers = 3\n[http-basic.ours]\nusername = "me"\npassword = "SECRET"',
      "~/.config/pypoetry/auth.toml": '[pypi-token]\npypi = "SECRET"',
    });
    await w.sh(
      `poetry env use ${CONDA}/bin/python3; echo 'print("installed")' > $(echo $(poetry env info -p)/lib/python3.*/site-packages)/mine.py`,
    );
    expect(await w.hook("poetry run python -m mine; poetry config installer.max-workers")).toBe("installed\n3");
    expect(await readByHook(w, "$POETRY_CONFIG_DIR/*", "~/.config/pypoetry/auth.toml")).not.toContain("SECRET");
  });

  when(lacksCondaTool("pre-commit"))("pre-commit, also with a repository that the user adds later", async () => {
    const w = await withConda({ "a.txt": "" });
    const repos = [];
    for (const name of ["first", "second"]) {
      w.write(`~/${name}/.pre-commit-hooks.yaml`, [
        { id: name, name, entry: "say.sh", language: "script", verbose: true },
      ]);
      w.write(`~/${name}/say.sh`, `#!/bin/sh\necho ${name} ran`);
      const rev = await w.sh(`cd ~/${name}; git init -q; git add .; ${GIT} commit -qm a; git rev-parse HEAD`);
      repos.push({ repo: w.path(`~/${name}`), rev, hooks: [{ id: name }] });
      w.write(".pre-commit-config.yaml", { repos });
      await w.sh(`git add .; pre-commit install-hooks; rm -rf ~/${name}`);
      expect(await w.hook("pre-commit run --all-files")).toContain(`${name} ran`);
    }
    w.write("~/.cache/pre-commit/patch1", "SECRET of another project");
    expect(await readByHook(w, "~/.cache/pre-commit/patch1")).not.toContain("SECRET");
  });

  when(lacks("ruby", "bundle"))("Bundler, with a gem in the home folder", async () => {
    const w = await developer(sandbox, {
      "~/gem/lib/mine.rb": 'puts "installed"',
      "~/gem/mine.gemspec":
        'Gem::Specification.new("mine", "1.0") { |it| it.summary = "a"; it.authors = ["a"]; it.files = ["lib/mine.rb"] }',
      "~/.gem/credentials": ":rubygems_api_key: SECRET",
      "~/.gemrc": "gem: --no-document",
      "~/.bundle/config": '---\nBUNDLE_JOBS: "3"\nBUNDLE_GEMS__EXAMPLE__COM: "me:SECRET"\nBUNDLE_NEXUS: "me:SECRET"\n',
      Gemfile: 'gem "mine"',
    });
    await w.sh(
      "(cd ~/gem; gem build mine.gemspec; gem install --user-install --local mine-1.0.gem); bundle install --local",
    );
    expect(await w.hook("bundle exec ruby -r mine -e ''; bundle config get jobs --parseable")).toBe(
      "installed\njobs=3",
    );
    expect(await readByHook(w, "$BUNDLE_USER_HOME/config", "~/.gem/credentials")).not.toContain("SECRET");
  });

  /** A project that depends on one package of a registry that is then stopped. */
  async function withYarn(program, settings) {
    const w = await developer(sandbox, {
      "~/packed/package/package.json": { name: "mine", version: "1.0.0" },
      "~/packed/package/index.js": 'console.log("installed")',
      "package.json": {
        name: "app",
        license: "MIT",
        dependencies: { mine: "1.0.0" },
        scripts: { check: "node -r mine -e 0" },
      },
    });
    const { url, stop } = registry(w);
    // Root's Yarn 1 would otherwise keep its cache in /usr/local.
    w.env.XDG_CACHE_HOME = w.path("~/.cache");
    w.env.YARN_ENABLE_TELEMETRY = "0";
    const shasum = await w.sh("tar czf - -C ~/packed package | tee ~/mine.tgz | sha1sum | cut -c-40");
    const versions = { "1.0.0": { name: "mine", version: "1.0.0", dist: { tarball: `${url}/mine.tgz`, shasum } } };
    w.write("~/registry/mine", {
      name: "mine",
      "dist-tags": { latest: "1.0.0" },
      versions,
      time: { "1.0.0": "2020-01-01T00:00:00Z" },
    });
    for (const [path, text] of Object.entries(settings(url))) w.write(path, text);
    await w.sh(`mv ~/mine.tgz ~/registry; mkdir -p ~/.local/bin ~/.local/lib
      cp -a ${join(PREFIX, program)} ~/.local/lib/yarn; ln -s ../lib/yarn/bin/yarn.js ~/.local/bin/yarn; chmod +x ~/.local/lib/yarn/bin/yarn.js
      yarn install`);
    stop();
    return { w, url };
  }

  when(false)("Yarn 1", async () => {
    const { w, url } = await withYarn("npm/node_modules/yarn", (url) => ({
      "~/.yarnrc": `registry "${url}"\ndisable-self-update-check true\n`,
      "~/.npmrc": "//example.com/:_authToken=SECRET\n",
    }));
    await w.sh("rm -r node_modules");
    expect(await w.hook("yarn -s install --offline; yarn -s run check 2>/dev/null; yarn config get registry")).toBe(
      `installed\n${url}`,
    );
    expect(await w.hook("yarn config list")).not.toContain("SECRET");
  });

  when(false)("Yarn 4, with its packages in the user's cache", async () => {
    const { w, url } = await withYarn("yarn4/node_modules/@yarnpkg/cli-dist", (url) => ({
      "~/.yarnrc.yml": `npmRegistryServer: "${url}"\nunsafeHttpWhitelist: [127.0.0.1]\nnpmAuthToken: SECRET\n`,
    }));
    expect(await w.hook("yarn check; yarn config get npmRegistryServer")).toBe(`installed\n${url}`);
    expect(await w.hook("yarn config get npmAuthToken --no-redacted")).not.toContain("SECRET");
  });

  when(lacksCondaTool("jj"))("jj", async () => {
    const w = await withConda({
      "~/.config/jj/config.toml": '[user]\nname = "Blue"\nemail = "a@example.com"',
      "a.txt": "a",
    });
    await w.sh("jj git init --colocate; jj describe -m first");
    const line = "jj log --no-graph -r @ -T description; jj config get user.name; jj diff --summary";
    expect(await w.hook(line)).toBe(await w.sh(line));
  });

  when(lacksCondaTool("gh"))("gh gets its login only by the grant that `allow` names", async () => {
    const w = await withConda({
      "~/.config/gh/hosts.yml": "github.com:\n  oauth_token: SECRET\n  user: me\n",
      "~/.config/gh/config.yml": 'version: "1"',
    });
    const line = "gh config get -h github.com oauth_token 2>&1; true";
    w.userHooks(on("UserPromptSubmit", command(line)));
    expect((await w.run(prompt())).context).not.toContain("SECRET");
    const [{ needs }] = (await w.json(["allow"])).hooks;
    // Without its file, gh goes on to ask the desktop's keyring, which may bring other offers.
    expect(JSON.stringify(needs.map(({ grants }) => grants))).not.toContain(".config/gh");
    const grants = JSON.parse(/\{.*\}/.exec(needs.find(({ action }) => action.includes(".config/gh")).advice)[0]);
    w.userHooks(on("UserPromptSubmit", command(line, { sandbox: grants })));
    expect((await w.run(prompt())).context).toBe("SECRET");
  });

  when(lacks("tmux"))("tmux works after one `allow`, which calls it an escape", async () => {
    const w = await developer(sandbox);
    const socket = w.path("~/tmux/default");
    await w.sh(`mkdir ~/tmux; tmux -S ${socket} new-session -d -s mine 'sleep 60'`);
    try {
      w.env.TMUX = `${socket},1,0`;
      w.userHooks(on("UserPromptSubmit", command("tmux list-sessions -F '#S'; true")));
      expect((await w.run(prompt())).context).toBe("");
      expect((await w.cli(["allow", "--yes"])).stdout).toContain("full escape");
      expect(await w.run(prompt())).toMatchObject({ context: "mine", notices: [] });
    } finally {
      await w.sh(`tmux -S ${socket} kill-server`);
    }
  });

  when(false)("eslint_d keeps its server from one run to the next", async () => {
    const w = await developer(sandbox, {
      "eslint.config.js": "module.exports = [{ rules: { semi: 2 } }];",
      "a.js": "a()",
    });
    await w.install("npm/node_modules", "node_modules");
    const run = async (words) => {
      w.userHooks(
        on("UserPromptSubmit", command(`node_modules/.bin/eslint_d ${words}; true`, { sandbox: { helpers: true } })),
      );
      const { context, notices } = await w.run(prompt());
      expect(notices).toEqual([]);
      return context;
    };
    expect(await run("a.js")).toContain("Missing semicolon");
    const status = await run("status");
    expect(status).toContain("Running");
    expect([await run("a.js"), await run("status")]).toEqual([expect.stringContaining("Missing semicolon"), status]);
  });
});
