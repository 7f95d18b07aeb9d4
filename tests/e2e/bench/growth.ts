import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { bash, command, on } from "../../support/world.ts";
import { measure, printTable, times } from "./measure.ts";
import { hookcageSubject } from "./subjects.ts";

const oneCommand = (fields) => on("PreToolUse", command("true", fields), "Bash");

/** Adds rotated logs of 2 MB each, as `run` would have left them. */
function withLog(subject, megabytes) {
  const { world } = subject;
  const line = `${JSON.stringify(world.audit().at(-1))}\n`;
  const name = (index) => `audit-${String(index + 1).padStart(6, "0")}.jsonl`;
  times(megabytes / 2, (index) => world.write(join(world.state, name(index)), line.repeat(2e6 / line.length)));
  return subject;
}

/** Each makes a subject of a given size, and is measured at the usual size and at ten times that. */
const DIMENSIONS = [
  [
    "Handlers, one of which matches",
    50,
    (name, size) => {
      const others = times(size - 1, (index) => ({ matcher: `Tool${index}`, hooks: [command(`echo ${index}`)] }));
      return hookcageSubject(name, { runs: 1, hooks: () => ({ PreToolUse: [...others, ...oneCommand().PreToolUse] }) });
    },
  ],
  [
    "Event, in MB",
    1,
    (name, size) =>
      hookcageSubject(name, {
        runs: 1,
        hooks: () => on("PreToolUse", command("cat > /dev/null")),
        event: { ...bash(), tool_name: "Write", tool_input: { file_path: "a", content: "x".repeat(size * 1e6) } },
      }),
  ],
  [
    "Pinned files of 4 KB",
    20,
    (name, size) =>
      hookcageSubject(name, {
        runs: 1,
        hooks(world) {
          times(size, (index) => world.write(`rules/${index}.txt`, String(index).padEnd(4000)));
          return oneCommand({ pin: ["rules/*"] });
        },
      }),
  ],
  ...["landlock", "bwrap"].map((backend) => [
    `Top-level entries, ${backend === "bwrap" ? "bwrap" : "Landlock"}`,
    50,
    (name, size) =>
      hookcageSubject(name, {
        backend,
        runs: 1,
        hooks(world) {
          times(size, (index) => mkdirSync(world.path(`folder-${index}`)));
          return oneCommand();
        },
      }),
  ]),
  [
    "Files that the hook reads",
    500,
    (name, size) =>
      hookcageSubject(name, {
        runs: 1,
        hooks(world) {
          times(size, (index) => world.write(`src/${index}.txt`, "text"));
          return on("PreToolUse", command("grep -r absent src; true"), "Bash");
        },
      }),
  ],
  [
    "Audit log, in MB",
    10,
    async (name, size) => withLog(await hookcageSubject(name, { runs: 1, hooks: () => oneCommand() }), size),
  ],
  [
    "Audit log, in MB, for `log --stats`",
    10,
    async (name, size) => {
      const subject = withLog(await hookcageSubject(name, { runs: 1, hooks: () => oneCommand() }), size);
      return {
        ...subject,
        argv: [subject.argv[0], "log", "--stats"],
        every: 5,
        expect: ({ stdout }) => stdout.includes("true"),
      };
    },
  ],
  [
    "Trusted repositories",
    20,
    async (name, size) => {
      const subject = await hookcageSubject(name, { runs: 1, hooks: () => oneCommand() });
      for (let index = 1; index < size; index++) {
        subject.world.write(`~/other-${index}/.hookcage/hooks.json`, { hooks: oneCommand() });
        await subject.world.trust({ cwd: `~/other-${index}` });
      }
      return subject;
    },
  ],
];

export async function reportGrowth(rounds) {
  const rows = [];
  for (const [title, usual, make] of DIMENSIONS) {
    const sizes = [usual, usual * 10];
    const subjects = [await make("usual", sizes[0]), await make("tenfold", sizes[1])];
    const [small, large] = measure(subjects, rounds).values();
    const pair = (pick) => [small, large].map((result) => pick(result).toFixed(1)).join(", ");
    rows.push([
      title,
      sizes.join(", "),
      pair(({ median }) => median),
      (large.median / small.median).toFixed(2),
      pair(({ peak }) => peak),
    ]);
  }
  printTable(["What grows", "Sizes", "Median, ms", "Ratio", "Peak, MiB"], rows);
}
