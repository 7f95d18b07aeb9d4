import { join } from "node:path";

/** An agent takes at least this long between two events, and a resident engine uses the time to start a launcher. */
const PAUSE_MS = 40;

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/**
 * A subject is `{ name, world, argv, stdin, expect }`. `expect` checks each answer, so that a run which failed
 * quickly is never counted as a fast one.
 */
export function runOnce({ name, world, argv, stdin, expect, env, pauses, prepare }, prefix = []) {
  prepare?.();
  const options = { cwd: world.workspace, env: { ...world.env, ...env }, stdin, maxBuffer: 1 << 30 };
  const started = Bun.nanoseconds();
  const result = Bun.spawnSync([...prefix, ...argv], options);
  const milliseconds = (Bun.nanoseconds() - started) / 1e6;
  const answer = { exitCode: result.exitCode, stdout: result.stdout.toString(), stderr: result.stderr.toString() };
  if (!expect(answer)) throw new Error(`${name} gave an unexpected answer: ${JSON.stringify(answer).slice(0, 2000)}`);
  if (pauses) Bun.sleepSync(PAUSE_MS);
  return milliseconds;
}

/** GNU time stands in between, because a child started from here would inherit this process's peak. */
function peakMebibytes(subject) {
  const report = join(subject.world.root, "peak");
  const peaks = [1, 2, 3].map(() => {
    runOnce(subject, ["/usr/bin/time", "--quiet", "--format=%M", `--output=${report}`]);
    return Number(subject.world.read(report)) / 1024;
  });
  return percentile(peaks, 0.5);
}

/** How a file's pages are cached depends on how it was written, and that alone moves a start by a tenth. */
export function forgetPages(path) {
  Bun.spawnSync(["sh", "-c", 'sync "$0" && dd if="$0" iflag=nocache count=0 status=none', path]);
}

export function percentile(values, fraction) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];
}

/** Times whole processes in turns, so that a slow moment of the machine falls on all subjects alike. */
export function measure(subjects, rounds, { memory = true } = {}) {
  for (const { argv } of subjects) forgetPages(argv[0]);
  const samples = new Map(subjects.map((subject) => [subject, []]));
  for (let round = -3; round < rounds; round++) {
    for (let turn = 0; turn < subjects.length; turn++) {
      // A different order each round, so that no subject always follows the same one.
      const subject = subjects[round % 2 ? (turn + round + 3) % subjects.length : subjects.length - 1 - turn];
      if (round >= 0 && round % (subject.every ?? 1) !== 0) continue;
      const milliseconds = runOnce(subject);
      if (round >= 0) samples.get(subject).push(milliseconds);
    }
  }
  return new Map(
    [...samples].map(([subject, values]) => [
      subject.name,
      { median: percentile(values, 0.5), p95: percentile(values, 0.95), peak: memory && peakMebibytes(subject) },
    ]),
  );
}

export function printTable(header, rows) {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`${lines.join("\n")}\n`);
}
