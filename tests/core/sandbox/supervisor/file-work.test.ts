// Inside a writable workspace, file work behaves as it does outside. Each line runs both ways, and must leave the same.
import { describe, expect, test } from "bun:test";
import { lacks } from "../../../support/needs.ts";
import { command, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../matrix.ts";

const python = (code) => `python3 -c 'import os, shutil, tempfile\n${code}'`;

const LINES = [
  "sed -i s/a/b/ top.txt src/a.txt; rm src/b.txt; mv top.txt src/; mkdir -p x/y/z; mv x w; rmdir w/y/z",
  "umask 027; touch new; mkdir folder; install -m 751 top.txt folder/run; chmod -R g+w folder",
  "cp -a src copy; tar czf all.tgz src; mkdir out; tar xzf all.tgz -C out; rm -r src all.tgz",
  "ln -s src/a.txt link; echo more >> link; ln src/b.txt hard; ln -sfn src link2; echo c > link2/c; ln -s gone dangling; echo d > dangling",
  "cd src; echo up > ../up; mkdir ../src/./deep/; mv deep/ ../deep/; touch -d 2020-01-02 a.txt; date -r a.txt +%F; truncate -s 5 b.txt",
  "mkdir src; mkdir top.txt/x; rmdir src; rm nothing; mv src src/in; ln -s a top.txt; echo > src; echo > nope/x; echo > top.txt/; rmdir .",
  "set -C; echo again > top.txt; mv -n top.txt src/a.txt; test -w top.txt && test -w . && echo writable",
  "mkfifo pipe; (sleep 0.1; cat pipe) & echo through > pipe; wait; { echo one; echo two >> /dev/stdout; } > both; flock lock echo locked",
  "echo a > $'caf\\xe9'; mkdir $'d\\xff'; mv $'caf\\xe9' $'d\\xff/'; echo b > 'with space é'; touch -- -dash",
  "f=$(mktemp); echo made > $f; mv $f moved; d=$(mktemp -d); echo in > $d/f; mv $d movedin; mv src $(mktemp -d)",
  "mkdir -p node_modules/p/.vscode; echo {} > node_modules/p/.vscode/tasks.json; mv node_modules/p node_modules/q; rm -r node_modules/q/.vscode",
  "mkdir -p .claude/data; echo 1 > .claude/notes.md; mv .claude/notes.md .claude/data/; echo hi > AGENTS.md",
  python(
    'f = tempfile.NamedTemporaryFile(delete=False); f.write(b"x"); f.close(); os.replace(f.name, "top.txt"); shutil.copytree("src", "c")',
  ),
  python(
    'd = os.open("src", os.O_RDONLY); os.mkdir("m", dir_fd=d); os.rename("a.txt", "m/a", src_dir_fd=d, dst_dir_fd=d); tempfile.TemporaryFile(dir=".").write(b"x")',
  ),
  python(
    'import sqlite3; c = sqlite3.connect("a.db"); c.execute("pragma journal_mode=wal"); c.execute("create table t(a)"); c.close(); os.remove("a.db")',
  ),
  python(
    "import multiprocessing as m\nwith m.Manager() as manager, m.Pool(2) as pool: print(manager.list(pool.map(abs, [-1, -2])))",
  ),
];

const TREE =
  "find . -path ./.git -prune -o -printf '%p %y %m %n %l ' '(' -type f -exec md5sum {} ';' -o -printf '\\n' ')' | sort | cat -v";

async function outcome(sandbox, line) {
  const w = world({ sandbox });
  for (const name of ["top.txt", "src/a.txt", "src/b.txt"]) w.write(name, "a\n");
  w.userHooks(on("UserPromptSubmit", command(`exec 2>&1; ${line}; echo "exit $?"`)));
  const { context } = await w.run(prompt(), { env: { TMPDIR: w.home } });
  return { context, tree: (await w.exec(["sh", "-c", TREE])).stdout };
}

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3"))(sandbox.backend, () => {
    test.each(LINES)("%s", async (line) => {
      const [confined, outside] = await Promise.all([outcome(sandbox, line), outcome({ backend: "off" }, line)]);
      expect(outside.context).toContain("exit");
      expect(confined).toEqual(outside);
    });
  });
}
