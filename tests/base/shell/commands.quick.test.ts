import { describe, expect, test } from "bun:test";
import { readShell } from "../../../lib/base/shell/commands.ts";

const options = { cwd: "/work", root: "/repo", variables: { HOME: "/home/me" } };
const read = (line) => readShell(line, options);
const last = (line) => read(line).commands.at(-1);

describe("finds the command in", () => {
  test.each([
    "a; target x",
    "a && b || target x",
    "a | target x &",
    "(target x)",
    "{ target x; } > log",
    "if a; then b; else target x; fi",
    "while a; do target x; done",
    "case $a in b) target x;; esac",
    "f() { target x; }",
    'echo "$(target x)"',
    "echo `target x`",
    "echo ${A:-$(target x)}",
    "echo $(( $(target x) + 1 ))",
    "diff <(target x) b",
    "A=$(target x)",
    "[[ -n $(target x) ]]",
    "cat <<EOF\n$(target x)\nEOF",
    "! time target x",
    "'tar'\"get\" \\x",
    "$'\\x74arget' x",
    "target \\\n  x",
    "{target,x}",
    "A=1 target x",
    "C='target x'; $C",
    "A=tar; A+=get; $A x",
    "E=; $E target x",
    "$(echo target) x",
    '"$(command -v target)" x',
    "sudo -Eu root -- target x",
    "sudo -uwatchdog target x",
    "sudo --user=root A=1 target x",
    "env -i -u B A=1 target x",
    "env -S 'target x'",
    "timeout -k 1 5s nice -n 3 nohup target x",
    "flock /lock target x",
    "flock /lock -c 'target x'",
    "watch -n 1 'target x'",
    "script -qec 'target x' /dev/null",
    "su me --command='target x'",
    "trap 'target x' EXIT",
    "eval target x",
    "bash -euo pipefail -c 'target x'",
    "sh -c -- 'target x'",
    "sh -c 'target \"$1\"' _ x",
    "A=x sh -c 'target $A'",
    "env A=x sh -c 'target $A'",
    "bash <<EOF\ntarget x\nEOF",
    "bash -s one <<< 'target x'",
    "bash -c \"$(cat <<'EOF'\ntarget x\nEOF\n)\"",
    "echo target x | sudo sh",
    "(echo a; echo target x) | tee log | sh",
    "printf '%s\\n' a 'target x' | sh",
    "echo x | xargs -n 1 target",
    "echo x | xargs -I {} target {}",
    "find . -exec a {} + -exec target x \\;",
    "for a in w x y; do target $a; done",
  ])("%j", (line) => {
    const { commands, complete } = read(line);
    expect(commands.map(({ argv }) => argv)).toContainEqual(["target", "x"]);
    expect(complete).toBe(true);
  });
});

describe("sees only text in", () => {
  test.each([
    "echo target x",
    "echo '$(target x)'",
    'echo "\\$(target x)"',
    "a # target x",
    "cat <<'EOF'\n$(target x)\nEOF",
    "cat > script <<EOF\ntarget x\nEOF",
    "command -v target",
    "bash script.sh -c 'target x'",
    "echo target x | bash script.sh",
    "echo target x > log | sh",
    "echo target x | cat other | sh",
    "env grep -S target x",
  ])("%j", (line) => {
    expect(read(line).commands.map(({ program }) => program)).not.toContain("target");
  });
});

describe("expands", () => {
  test.each([
    ["a ~ ~/b '~' c~", ["/home/me", "/home/me/b", "~", "c~"]],
    ["a $HOME ${HOME%/}/b '$HOME'", ["/home/me", "/home/me/b", "$HOME"]],
    ['a $UNKNOWN/b "$(b c)" $(b c)', ["$UNKNOWN/b", "$(b c)", "$(b c)"]],
    ['E=; a ${U:-b} ${E:-c} "${E-d}" ${U:?}', ["b", "c", "", "${U:?}"]],
    ["a b{,.c} {~,d}/e {1..3}", ["b", "b.c", "/home/me/e", "d/e", "{1..3}"]],
    ["F='-r b'; a $F \"$F\"", ["-r", "b", "-r b"]],
    ["export A=b; a $A", ["b"]],
    ["A=b; (A=c); A=d | e; A=f g; sh -c A=h; a $A", ["b"]],
    ["eval A=b; a $A", ["b"]],
    ["A=b; read A; a $A", ["$A"]],
    ["a $PWD $(pwd) $(git rev-parse --show-toplevel 2>/dev/null || pwd)", ["/work", "/work", "/repo"]],
    ['a "$(cd "$(dirname /b/c/d)" >/dev/null && pwd)"', ["/b/c"]],
    ["a $(pwd | b)", ["$(pwd | b)"]],
  ])("%j", (line, expected) => {
    expect(last(line).argv.slice(1)).toEqual(expected);
  });

  test("a given path with spaces to one word", () => {
    const { commands } = readShell("a $PROJECT", { variables: { PROJECT: "/my project" } });
    expect(commands[0].argv).toEqual(["a", "/my project"]);
  });
});

describe("follows the folder through", () => {
  test.each([
    ["cd b && cd ../c; a", "/work/c"],
    ["cd; a", "/home/me"],
    ["cd /b; cd -; a", "/work"],
    ["pushd /b; pushd /c; popd; a", "/b"],
    ["builtin cd /b; a", "/b"],
    ["cd /b || cd /c; a", "/b"],
    ["(cd /b); cd /c | d; cd /e & f() { cd /g; }; a", "/work"],
    ["env -C /b a", "/b"],
    ["sudo --chdir=/b c; a", "/work"],
  ])("%j", (line, cwd) => {
    expect(last(line).cwd).toBe(cwd);
  });
});

test("describes a command's redirections, input and unquoted wildcards", () => {
  expect(last("/bin/a *.b '*.c' > ~/d 2>&1 <<< e")).toEqual({
    program: "a",
    argv: ["/bin/a", "*.b", "*.c"],
    cwd: "/work",
    redirects: [
      { operator: ">", target: "/home/me/d" },
      { operator: ">&", target: "1" },
    ],
    input: "e",
    globs: ["*.b"],
    environment: {},
  });
});

test.each([
  ["A=1 B=$A a", { A: "1", B: "1" }],
  ["A=1 sudo env B=2 sh -c a", { A: "1", B: "2" }],
  ["export A=1; A=2; B=3; a", { A: "2" }],
  ["A=1; export A; a", { A: "1" }],
  ["declare -x A=1; declare B=1; export -n C=1; a", { A: "1" }],
  ["set -e -o allexport; (A=1; a)", { A: "1" }],
  ["set -ea; A=1; set +a; B=1; a", { A: "1" }],
  ["A=1 b; (export B=1); env C=1 b; a", {}],
  ["A=1 B=1 C=1 env -u A --unset=B a", { C: "1" }],
  ["A=1 env -iu B C=1 a", { C: "1" }],
  ["A=1 env -u i a", { A: "1" }],
])("gives the last command of %j the environment %j", (line, environment) => {
  expect(last(line).environment).toEqual(environment);
});

describe("says that it could not read all of", () => {
  test.each([
    ["a syntax error", "a 'b"],
    ["a syntax error in evaluated text", 'sh -c "a \'b"'],
    ["deep substitutions", `${"a $(".repeat(5000)}b${")".repeat(5000)}`],
    ["deep subshells", `${"( ".repeat(5000)}b${" )".repeat(5000)}`],
    ["deep defaults", `a ${"${A:-".repeat(5000)}$(b)${"}".repeat(5000)}`],
    ["deep wrappers", `${"sudo ".repeat(50_000)}a`],
    ["text that evaluates itself", `A='${'eval "$A";'.repeat(50)}'; eval "$A"`],
    ["a long value used many times", `A=${"a".repeat(4000)}; b ${"$A".repeat(200_000)}`],
    ["multiplying braces", `a ${"{b,c}".repeat(64)}`],
    ["a long format used many times", `printf ${"a".repeat(200_000)}%s ${"b ".repeat(200_000)}`],
    ["a flood of here-documents", `a ${"<<A ".repeat(200_000)}`],
    ["many words in a very deep folder", `cd ${"a/".repeat(2000)}; b ${"c ".repeat(10_000)}`],
    ["a line over 1 MiB", `a ${"b".repeat(1 << 20)}`],
  ])("%s", (_, line) => {
    expect(read(line).complete).toBe(false);
  });
});

describe("reads to the end of", () => {
  const many = (make) => Array.from({ length: 30_000 }, (_, index) => make(index)).join("");
  test.each([
    ["many variables and subshells", many((index) => `A${index}=b; (c); `)],
    ["a long pipeline", `${many(() => "b | ")}c;`],
    ["many arguments", `sudo b ${"c ".repeat(300_000)};`],
    ["a value that keeps doubling", `A=b; ${"A=$A$A; ".repeat(100)}`],
    ["nested loops", `${"for A in b c d e; do ".repeat(30)}f;${" done;".repeat(30)}`],
    ["a large here-document", `sudo tee b <<EOF\n${many(() => "some text, $HOME and more\n")}EOF\n`],
  ])("%s", (_, start) => {
    const { commands, complete } = read(`${start} end`);
    expect([commands.at(-1).program, complete]).toEqual(["end", true]);
  });
});
