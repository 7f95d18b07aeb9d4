/** The line for a shell's start-up file that makes the agent's own name start it through `exec`. */
export function aliasLine(agent: string): string {
  return `alias ${agent}='hookcage exec ${agent}'`;
}
