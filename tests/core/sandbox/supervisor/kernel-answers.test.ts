// Each piece of Python runs as a hook and outside, and must print the same and leave the same.
import { describe, expect, test } from "bun:test";
import { lacks } from "../../../support/needs.ts";
import { command, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend, ordinaryWorlds, printedBy } from "../matrix.ts";

const PRELUDE = `import ctypes, errno, fcntl, os, resource, signal, sys
from os import *
libc = ctypes.CDLL(None, use_errno=True)
def tries(*calls):
    for call in calls:
        try: result = eval(call)
        except OSError as error: result = errno.errorcode[error.errno]
        print(call[:40], result if isinstance(result, (str, bool, bytes)) else "works")
def raw(result):
    if result < 0: raise OSError(ctypes.get_errno(), "")
def changes(p):
    globals()["p"] = p
    tries("unlink(p)", "rmdir(p)", "mkdir(p)", "mkfifo(p)", "symlink('a', p)", "link('a', p)", "link(p, 'n')", "rename(p, 'n')",
          "rename('a', p)", "chmod(p, 0o700)", "utime(p)", "truncate(p, 1)", "open(p, O_WRONLY | O_CREAT)")
`;

const CASES = {
  "a folder that cannot be searched": "chmod('d', 0o600); changes('d/f'); changes('d/new'); chmod('d', 0o700)",
  "a folder that cannot be written": "chmod('d', 0o500); changes('d/f'); changes('d/new'); chmod('d', 0o700)",
  "a loop of links": "symlink('x', 'y'); symlink('y', 'x'); changes('x/f'); tries(\"chmod('x', 0o600)\")",
  "a name that is too long": "changes('n' * 256); changes('n' * 256 + '/f'); changes('d/' * 3000)",
  "a file taken for a folder": "changes('a/f'); changes('d/f/')",
  "a closing slash": "symlink('d', 'l'); changes('l/'); changes('new/')",
  dots: "changes('d/.'); changes('d/..'); changes('')",
  "a look at a link": "symlink('a', 'l'); utime('l', (5, 5), follow_symlinks=False); print(lstat('l').st_atime)",
  "a bad address":
    "tries('raw(libc.chmod(None, 0))', 'raw(libc.unlink(None))', 'raw(libc.truncate(1, 0))', 'raw(libc.chown(None, -1, -1))')",
  "a bad descriptor":
    "tries('fchmod(99, 0)', 'fchmod(open(\"a\", O_PATH), 0)', 'mkdir(\"n\", dir_fd=99)', 'mkdir(\"n\", dir_fd=1)')",
  "no free descriptor": `resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
tries("open('a', O_WRONLY | O_TRUNC)", "open('new', O_WRONLY | O_CREAT)")`,
  "a descriptor whose name is gone": `f = open('a', O_RDWR); link('a', 'b'); unlink('a'); fchmod(f, 0o640); utime(f, (5, 5))
print(stat('b').st_mtime); unlink('b'); fchmod(f, 0o600); print(fstat(f).st_mode)`,
  "a path to a descriptor whose name is gone": `f = open('a', O_RDWR); unlink('a'); p = f'/dev/fd/{f}'
write(open(p, O_WRONLY | O_TRUNC), b'new'); chmod(p, 0o600); print(read(f, 9), fstat(f).st_mode)`,
  "a file without a name": `for folder in '.', environ['TMPDIR']:
    f = open(folder, O_TMPFILE | O_WRONLY, 0o640); write(f, b'new')
    link(f'/proc/self/fd/{f}', 'named', dst_dir_fd=open(folder, O_RDONLY)); print(stat(folder + '/named').st_size)`,
  "an open's flags": `for flag in O_DIRECT, O_NOATIME, O_APPEND, O_SYNC, O_DSYNC, O_NONBLOCK, O_EXCL:
    tries("str(fcntl.fcntl(open('a', O_WRONLY | flag), fcntl.F_GETFL) & flag)")`,
  "emptying an empty file":
    "truncate('a', 0); utime('a', (5, 5)); open('a', O_WRONLY | O_TRUNC); print(stat('a').st_mtime > 5)",
  "a size": `tries("truncate('a', -1)", "truncate('d', 0)", "truncate('a', 1 << 62) or truncate('a', 2)")
resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)); tries("truncate('a', 10)", "truncate('a', 9)")`,
  "links to folders and links":
    "symlink('gone', 'l'); tries(\"link('d', 'n')\", \"link('l', 'm', follow_symlinks=False)\")",
  "a watch": `i = libc.inotify_init(); raw(libc.inotify_add_watch(i, b'd', 0x100)); mkdir('d/made'); print(b'made' in read(i, 99))`,
  "a child's priority":
    "fork() or (setpriority(PRIO_PROCESS, getpid(), 7), print(nice(0), flush=True), _exit(0)); wait()",
};

const TREE = "find . -path ./.git -prune -o -printf '%p %y %m %n %s %l\\n' | sort";
const ordinaryWorld = ordinaryWorlds();

async function outcome(sandbox, code) {
  const w = ordinaryWorld({ sandbox });
  for (const name of ["a", "d/f"]) w.write(name, "text\n");
  w.write("t.py", `${PRELUDE}${code}\nprint("the end")`);
  w.env.TMPDIR = w.home;
  return { printed: await printedBy(w, "python3 t.py 2>&1"), tree: (await w.exec(["sh", "-c", TREE])).stdout };
}

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3"))(sandbox.backend, () => {
    test.each(Object.entries(CASES))("%s", async (_, code) => {
      const [confined, outside] = await Promise.all([outcome(sandbox, code), outcome({ backend: "off" }, code)]);
      expect(outside.printed).toEndWith("the end");
      expect(confined).toEqual(outside);
    });

    test("a granted file that is moved onto itself stays", async () => {
      const w = world({ sandbox });
      w.write("~/log.txt", "kept");
      const line = `python3 -c "import os, sys; os.rename(*sys.argv[1:]); print('moved')" ~/log.txt ~/log.txt`;
      expect([await printedBy(w, line, { sandbox: { write: ["~/log.txt"] } }), w.read("~/log.txt")]).toEqual([
        "moved",
        "kept",
      ]);
    });

    const deep =
      "[(os.mkdir('n' * 200), os.chdir('n' * 200)) for _ in range(25)]; [(os.chdir('..'), os.rmdir('n' * 200)) for _ in range(25)]";
    test.each([
      ["os.rename('node_modules/.cache/site', 'site')", "move a folder to site"],
      ["os.chmod('a', 0o4755)", "give a a set-user-ID"],
      ["os.open('new', os.O_CREAT, 0o2755)", "give new a set-user-ID"],
      [deep, "more than 4,095 bytes"],
      ...(sandbox.backend === "landlock" ? [["os.openpty()", "open a pseudo-terminal"]] : []),
    ])("%s is refused and told, and works with the sandbox off", async (code, told) => {
      for (const grants of [undefined, "off"]) {
        const w = world({ sandbox });
        for (const name of ["a", "node_modules/.cache/site/a"]) w.write(name, "");
        w.userHooks(
          on("UserPromptSubmit", command(`python3 -c "import os; ${code}" 2>/dev/null; echo $?`, { sandbox: grants })),
        );
        const { context, notices } = await w.run(prompt());
        expect([context, notices]).toEqual(grants ? ["0", []] : ["1", [expect.stringContaining(told)]]);
        await w.exec(["rm", "-rf", "n".repeat(200)]);
      }
    });

    test("mv copies such a folder, and nothing is told", async () => {
      const w = world({ sandbox });
      w.write("node_modules/.cache/site/a", "built");
      w.userHooks(on("UserPromptSubmit", command("mv node_modules/.cache/site site && cat site/a")));
      expect(await w.run(prompt())).toMatchObject({ context: "built", notices: [] });
    });
  });
}
