/**
 * Runs a program on a pseudo-terminal of 80 columns. `answers` pairs a text to wait for with the keys to type then.
 * Gives the output with its colours, and with plain line feeds.
 */
export async function onTerminal(w, argv, { answers = [], env = {} } = {}) {
  const pending = [...answers];
  const decoder = new TextDecoder();
  const closed = Promise.withResolvers();
  let output = "";
  const child = Bun.spawn(argv, {
    cwd: w.workspace,
    env: { ...w.env, TERM: "xterm", ...env },
    terminal: {
      cols: 80,
      rows: 24,
      data(terminal, bytes) {
        output += decoder.decode(bytes, { stream: true });
        if (pending.length > 0 && output.includes(pending[0][0])) terminal.write(pending.shift()[1]);
      },
      exit: closed.resolve,
    },
  });
  const [exitCode] = await Promise.all([child.exited, closed.promise]);
  child.terminal.close();
  return { exitCode, output: output.replaceAll("\r\n", "\n") };
}

export function widestLine(text) {
  return Math.max(...text.split("\n").map((line) => Bun.stringWidth(line)));
}
