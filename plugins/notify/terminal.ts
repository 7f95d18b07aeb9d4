import { closeSync, constants, openSync, readFileSync, writeSync } from "node:fs";

/** How many ancestors to search for a terminal, since hooks may have none. Higher ancestors are not the agent. */
const GENERATIONS = 3;
const PSEUDO_TERMINAL_MAJOR = 136;

/** Sends the agent's terminal a notification (OSC 9) and a bell, and reports success. `text` must have no controls. */
export function notifyTerminal(text: string): boolean {
  // A leading number would select one of OSC 9's other meanings.
  const sequence = `\x1b]9;${text.replace(/^\d/, " $&")}\x07\x07`;
  return writeTo(() => "/dev/tty", sequence) || writeTo(ancestorsTerminal, sequence);
}

function writeTo(locate: () => string, sequence: string): boolean {
  try {
    const descriptor = openSync(locate(), constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    try {
      return writeSync(descriptor, sequence) > 0;
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // The terminal is absent, someone else's, or not being read.
    return false;
  }
}

function ancestorsTerminal(): string {
  let pid = process.ppid;
  for (let generation = 0; generation < GENERATIONS; generation++) {
    const status = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [, parent = 0, , , device = 0] = status
      .slice(status.lastIndexOf(")") + 2)
      .split(" ")
      .map(Number);
    // The kernel keeps the minor number in two pieces, on either side of the major.
    const minor = (device & 0xff) | ((device >> 12) & 0xfff00);
    if (((device >> 8) & 0xfff) === PSEUDO_TERMINAL_MAJOR) return `/dev/pts/${minor}`;
    pid = parent;
  }
  throw new Error("no terminal");
}
