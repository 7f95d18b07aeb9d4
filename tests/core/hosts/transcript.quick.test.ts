import { describe, expect, test } from "bun:test";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transcript } from "../../../lib/core/plugin/transcript.ts";
import { ROOT, world } from "../../support/world.ts";

const cwd = "/home/user/project";
const fixture = (name) => join(ROOT, `tests/fixtures/transcripts/${name}.jsonl`);
const read = (transcript_path, host_name = "claude") => transcript({ transcript_path, host_name, cwd });
const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const brief = ({ kind, text, tool_name, tool_input, failed }) =>
  kind === "tool" ? [tool_name, tool_input.command ?? tool_input.file_path, failed] : [kind, text];

describe.each(["claude", "codex", "gemini", "copilot", "qwen", "droid", "opencode", "pi"])(
  "a real transcript of %s",
  (host) => {
    test("has the same entries as the others, newest first", () => {
      const entries = [...read(fixture(host), host)].filter(({ kind }) => kind !== "usage").reverse();
      expect(entries.map(brief)).toEqual([
        ["prompt", "Fix it"],
        ["Write", `${cwd}/a.txt`, false],
        ["Bash", "echo hi", false],
        ["Bash", "echo no; exit 3", true],
        ["Edit", `${cwd}/a.txt`, false],
        ["Edit", `${cwd}/a.txt`, true],
        ["answer", "done"],
      ]);
      expect(entries[1].tool_input.content).toBe("one\n");
      expect(entries[2].result).toContain("hi");
      expect(entries[4].tool_input).toMatchObject({ old_string: "one", new_string: "two" });
    });

    test("counts the tokens of each request once", () => {
      const usage = [...read(fixture(host), host)].filter(({ kind }) => kind === "usage");
      // In the other sessions, two of the calls came in one request. Droid records no counts.
      const requests = { opencode: 6, pi: 6, droid: 0 }[host] ?? 5;
      expect(usage).toEqual(Array(requests).fill({ kind: "usage", input: 10, cached: 0, output: 5 }));
    });

    test("is the same with unknown records, records of the wrong shape and half a last line", () => {
      const types = [
        "user",
        "assistant",
        "gemini",
        "response_item",
        "assistant.message",
        "session.usage_record",
        "new",
      ];
      const odd = lines(null, [], 3, ...types.map((type) => ({ type, toolCalls: 1 })));
      const path = world().write("t.jsonl", `${odd}${readFileSync(fixture(host))}${odd}{"type":"user","mess`);
      expect([...read(path, host)]).toEqual([...read(fixture(host), host)]);
    });
  },
);

test("the calls that Codex makes from a script are entries too", () => {
  const calls = [...read(fixture("codex-script"), "codex")].filter(({ kind }) => kind === "tool");
  expect(calls.map(brief)).toEqual([
    ["Bash", "echo no; exit 3", true],
    ["Write", `${cwd}/a.txt`, false],
  ]);
});

test("a call that has not ended has no result", () => {
  const text = readFileSync(fixture("claude"), "utf8");
  const path = world().write("t.jsonl", text.slice(0, text.indexOf("tool_result")));
  expect(read(path).find(({ kind }) => kind === "tool")).toMatchObject({ result: undefined, failed: false });
});

test("entries in our own shape are read under any host, however long their lines", () => {
  const entries = [
    { kind: "prompt", text: "é".repeat(700_001) },
    { kind: "tool", tool_name: "Bash", tool_input: { command: "npm test" }, result: "1 failed", failed: true },
    { kind: "usage", input: 3, cached: 2, output: 1 },
    { kind: "answer", text: "Done" },
  ];
  const path = world().write("t.jsonl", lines(...entries));
  for (const host of ["claude", "codex", "gemini", "copilot"]) expect([...read(path, host)].reverse()).toEqual(entries);
});

test("only the end of the file is read for the last entry", () => {
  // The first line is a hole of 8 GiB, which no string could hold.
  const path = world().write("t.jsonl", "");
  truncateSync(path, 2 ** 33);
  writeFileSync(path, `\n${lines({ kind: "prompt", text: "last" })}`, { flag: "a" });
  expect(read(path).find(({ kind }) => kind === "prompt")).toEqual({ kind: "prompt", text: "last" });
});

test("a missing transcript is empty, and an unknown format is an error", () => {
  for (const path of [undefined, null, "", world().path("absent.jsonl")]) expect([...read(path)]).toEqual([]);
  expect(() => [...read(fixture("claude"), "cursor")]).toThrow("does not know the transcripts of cursor");
});
