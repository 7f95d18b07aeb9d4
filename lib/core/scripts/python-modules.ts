import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { escapeGlob } from "../../base/system/paths.ts";

/** Python's standard modules, and the modules that they try to import. Names starting with `_` are left out. */
const STANDARD = `
abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii
bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall
compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime
dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput
fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac
html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale
logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib
nt ntpath nturl2path numbers opcode operator optparse org os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil
platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat
queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil
signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat
statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile
termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle
turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound
wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo
`;

export function standardModules(): string[] {
  return STANDARD.trim().split(/\s+/);
}

const IMPORT =
  /(?:^|[;:'"])[ \t\ufeff]*(?:from[ \t]+([\w.]+)[ \t]*)?\bimport\b[ \t]*(?:\(((?:[\w,\s]|#.*)*)|([\w., \t*]+))/gm;

/** The modules that Python source imports, and for `from a import b`, also `a.b`. A relative one keeps its dots. */
export function importedModules(text: string): string[] {
  const imports = text.replace(/\\\r?\n/g, " ").matchAll(IMPORT);
  return [...imports].flatMap(([, parent, bracketed, plain]) => {
    const items = (bracketed?.replace(/#.*/g, "") ?? plain ?? "").split(",");
    const names = items.flatMap((item) => /^\s*([\w.]+)/.exec(item)?.[1] ?? []);
    return parent
      ? [parent, ...names.map((name) => (parent.endsWith(".") ? parent + name : `${parent}.${name}`))]
      : names;
  });
}

export function topLevelImports(text: string): string[] {
  return importedModules(text).flatMap((module) => module.split(".")[0] || []);
}

/** The files that importing `module` from `folder` runs: the module's own, and each enclosing package's. */
export function filesOfModule(module: string, folder: string): string[] {
  const dots = /^\.*/.exec(module)?.[0].length ?? 0;
  const start = join(folder, "../".repeat(Math.max(dots - 1, 0)));
  const names = module.split(".").filter(Boolean);
  const stems = names.map((_, index) => join(start, ...names.slice(0, index + 1)));
  const packages = [...(dots > 0 ? [start] : []), ...stems].map((stem) => join(stem, "__init__.py"));
  return [...stems.slice(-1).map((stem) => `${stem}.py`), ...packages].filter((path) => lstat(path));
}

/** Globs for files that would shadow an import. Python looks beside a script first, so a new `json.py` would run. */
export function pythonShadows(text: string, folder: string): string[] {
  const names = [...new Set([...topLevelImports(text), ...standardModules(), "_[a-z]*"])].sort().join(",");
  return [`{${names}}.{py,pyc,so}`, `{${names}}/__init__.{py,pyc}`].map((pattern) => join(escapeGlob(folder), pattern));
}
