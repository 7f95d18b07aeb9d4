// What a hook with no grants gets of the way its user has set things up, and what it does not.
import { describe, expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { lacks } from "../../../support/needs.ts";
import { bash, command, on, prompt, toolCall, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend, ownReason } from "../../sandbox/matrix.ts";

describe.each(BACKENDS)("$backend", (sandbox) => {
  const when = (missing) => test.skipIf(lacksBackend(sandbox) || missing);

  function project(files = {}) {
    const w = world({ sandbox });
    for (const [path, content] of Object.entries(files)) w.write(path, content);
    w.link = (path, target) => {
      mkdirSync(dirname(w.path(path)), { recursive: true });
      symlinkSync(w.path(target), w.path(path));
    };
    /** What a command prints, on any event. */
    w.output = async (text, { event = prompt(), ...fields } = {}) => {
      const handler = command(`echo ">$({ ${text}; } 2>/dev/null)" >&2; exit 2`, fields);
      w.userHooks(on(event.hook_event_name, handler));
      const answer = await w.run(event);
      const [reason, { runs }] = [ownReason(answer), answer];
      expect(runs[0].sandbox.backend).toBe(sandbox.backend);
      return reason.slice(1);
    };
    return w;
  }

  when(lacks("git"))("git's settings follow XDG, the branch and the remote", async () => {
    const w = project({
      "~/conf/git/config": `[user]\nemail = plain\n[includeIf "onbranch:work"]\npath = work
        [includeIf "hasconfig:remote.*.url:https://corp.test/**"]\npath = corp`,
      "~/conf/git/work": "[user]\nemail = work",
      "~/conf/git/ignore": "*.swp",
      "a.swp": "",
    });
    Object.assign(w.env, { XDG_CONFIG_HOME: w.path("~/conf"), HOOKCAGE_HOOKS_FILE: w.userFile });
    const email = () => w.output("git config user.email; git status --short");
    await w.git("init", "-q");
    expect(await email()).toBe("plain");
    await w.git("checkout", "-qb", "work");
    expect(await email()).toBe("work");
    await w.git("remote", "add", "origin", "https://corp.test/a");
    expect(await email()).toBe("work");
    w.write("~/conf/git/corp", "[user]\nemail = corp");
    expect(await email()).toBe("corp");
  });

  when(lacks("git"))("git's filters work, and its credentials stay behind", async () => {
    const w = project({
      "~/.gitconfig": `[filter "a.b"]\nclean = ~/tools/upper\nrequired\n[alias]\nlines = "!echo \\"a\\nb\\""
        ship = !curl -H 'Authorization: HIDDEN'\n[github]\noauth = HIDDEN\n[credential]\nhelper = !echo HIDDEN
        [url "https://me:HIDDEN@a.test/"]\ninsteadOf = a:\n[branch "a"]\nremote = https://HIDDEN@a.test/`,
      "~/tools/upper": "#!/bin/sh\ntr a-z A-Z",
      ".gitattributes": "*.txt filter=a.b",
      "a.txt": "text",
    });
    await w.git("init", "-q");
    const line = "git hash-object a.txt; git lines; git config --type=bool filter.a.b.required";
    expect(await w.output(line)).toBe((await w.exec(["sh", "-c", line])).stdout.trim());
    expect(await w.output("git config --list; cat ~/.gitconfig")).not.toContain("HIDDEN");
    expect(await w.output("cat ~/.gitconfig", { sandbox: { read: ["~/.gitconfig"] } })).toContain("HIDDEN");
  });

  when(lacks("git"))("git is asked once, never from the workspace, and runs nothing for the repository", async () => {
    const w = project({ "src/a": "" });
    const spy = (name) => `#!/bin/sh\necho ${name} >> ${w.home}/calls; exec /usr/bin/git "$@"`;
    await w.git("init", "-q");
    for (const key of ["core.fsmonitor", "core.pager", "pager.config"]) await w.git("config", key, w.path("bin/git"));
    w.write("bin/git", spy("planted"));
    w.write("~/bin/git", spy("trusted"));
    w.env.PATH = `${w.path("bin")}:${w.path("~/bin")}:${w.env.PATH}`;
    await w.output("true", { sandbox: { workspace: "read" } });
    await w.output("true", { sandbox: { workspace: "read" } });
    expect(w.read("~/calls")).toBe("trusted\n");
  });

  when(lacks("git"))("a submodule as the workspace reads its git data", async () => {
    const w = project();
    await w.git("init", "-q", w.path("~/lib"));
    await w.git("-C", w.path("~/lib"), "commit", "-q", "--allow-empty", "-m", "Inner");
    await w.git("init", "-q");
    await w.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", w.path("~/lib"), "lib");
    w.userHooks(on("UserPromptSubmit", command("git log --format=%s")));
    expect((await w.run(prompt(), { cwd: "lib" })).context).toBe("Inner");
  });

  when()("a home, a workspace and programs that are reached through links", async () => {
    const w = project({
      "~/dotfiles/hook.sh": "#!/bin/sh\necho hook",
      "~/dotfiles/tool": "#!/bin/sh\necho tool",
      a: "a",
    });
    w.write("~/dotfiles/notes", "HIDDEN");
    w.link("../../linked", "~/.");
    w.link("../../work", ".");
    w.link("~/.claude/hooks/a.sh", "~/dotfiles/hook.sh");
    for (const name of ["tool", "notes"]) w.link(`~/.local/bin/${name}`, `~/dotfiles/${name}`);
    Object.assign(w.env, { HOME: `${w.root}/linked`, PATH: `${w.root}/linked/.local/bin:${w.env.PATH}` });
    const event = { ...prompt(), cwd: `${w.root}/work` };
    const line = `~/.claude/hooks/a.sh; tool; cat ${w.root}/work/a ~/.local/bin/notes`;
    expect(await w.output(line, { event })).toBe("hook\ntool\na");
  });

  when()("package managers' settings come without credentials, unless the file is granted", async () => {
    const w = project({
      "~/.npmrc": "registry=https://me:HIDDEN@a.test/\r\n//a.test/:_authToken=HIDDEN\r\n; old HIDDEN\r\nfund=false",
      "~/.config/pip/pip.conf": "[global]\nextra-index-url =\n  https://__token__:HIDDEN@b.test/\npassword =\n  HIDDEN",
    });
    const line = 'cat "${NPM_CONFIG_USERCONFIG:-$HOME/.npmrc}"; echo; cat "$PIP_CONFIG_FILE"';
    expect(await w.output(line)).toBe(
      "registry=https://a.test/\nfund=false\n[global]\nextra-index-url =\n  https://b.test/",
    );
    expect(await w.output(line, { sandbox: { read: ["~/.npmrc"] } })).toContain("_authToken=HIDDEN");
  });

  when()("a manager's variables choose versions, and open only what looks like its folder", async () => {
    const w = project({
      "~/py/versions/3/a": "a",
      "~/py/versions/3/pip.conf": "HIDDEN",
      "~/.python-version": "3",
      "~/.ssh/id": "HIDDEN",
    });
    Object.assign(w.env, { PYENV_ROOT: w.path("~/py"), PYENV_VERSION: "3.1:2.7", VIRTUAL_ENV: w.path(".venv") });
    for (const name of ["GOMODCACHE", "UV_TOOL_DIR", "UV_PYTHON_INSTALL_DIR"]) w.env[name] = w.path("~/.ssh");
    const line =
      "cat $PYENV_ROOT/versions/3/{a,pip.conf} ~/.python-version ~/.ssh/id; echo , $PYENV_VERSION $VIRTUAL_ENV";
    expect(await w.output(line)).toBe(`a3, 3.1:2.7 ${w.path(".venv")}`);
    expect(await w.output(line, { event: bash() })).toBe("a3, 3.1:2.7");
  });

  when()("the files of this agent session, and of no other", async () => {
    const w = project();
    const ofSession = (id, slug) => [
      w.write(`~/.claude/projects/p/${id}.jsonl`, `{"slug":"${slug}"}`),
      w.write(`~/.claude/projects/p/${id}/subagents/agent-a.jsonl`, "subagent"),
      w.write(`~/.claude/projects/p/${id}/tool-results/a.txt`, "result"),
      w.write(`~/.claude/tasks/${id}/1.json`, "task"),
      w.write(`~/.claude/plans/${slug}.md`, "plan"),
    ];
    const [own, other] = [ofSession(w.session, "my-plan"), ofSession("other", "other-plan")];
    const readable = async (event) =>
      (
        await w.output(`grep -l . ${[...own, ...other].join(" ")}`, { event: { ...event, transcript_path: own[0] } })
      ).split("\n");
    expect(await readable(prompt())).toEqual(own);
    rmSync(own[4]);
    const named = toolCall("ExitPlanMode", { planFilePath: other[4], filePath: other[0] });
    expect(await readable(named)).toEqual([...own.slice(0, 4), other[4]]);
  });

  when()("caches of code last from run to run, and are shared with no other hook", async () => {
    const w = project();
    const count = "printf x >> $XDG_CACHE_HOME/n; cat $XDG_CACHE_HOME/n";
    expect([await w.output(count), await w.output(count), await w.output(`: another; ${count}`)]).toEqual([
      "x",
      "xx",
      "x",
    ]);
    for (const fields of [{ sandbox: { network: true } }, { sandbox: { workspace: "read" } }]) {
      expect([await w.output(count, fields), await w.output(count, fields)]).toEqual(["x", "xx"]);
    }

    const variables = "$npm_config_cache $PYTHONPYCACHEPREFIX $NODE_COMPILE_CACHE $BUN_INSTALL_CACHE_DIR";
    const [cache, ...others] = (await w.output(`echo $XDG_CACHE_HOME ${variables}`, { event: bash() })).split(" ");
    expect(others.map(dirname)).toEqual(new Array(4).fill(cache));
    expect(await w.output(`touch ${cache}/planted && echo planted`)).toBe("");
  });

  when()("a guard of the user's takes no program from the workspace, and another hook does", async () => {
    const w = project({ ".venv/bin/uname": "#!/bin/sh\necho planted" });
    w.env.PATH = `${w.path(".venv/bin")}:${w.env.PATH}`;
    expect([await w.output("uname", { event: bash() }), await w.output("uname")]).toEqual(["Linux", "planted"]);
  });
});
