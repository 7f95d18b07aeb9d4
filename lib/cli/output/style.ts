import { styleText } from "node:util";

const FORMATS = {
  bold: "bold",
  dim: "dim",
  good: "green",
  warning: "yellow",
  bad: "red",
  code: "cyan",
} as const;

type Tone = keyof typeof FORMATS;
export type Style = Readonly<Record<Tone, (text: string) => string>>;

/** Colours text for `stream`: only on a terminal, and not under NO_COLOR. Too slow to load on the `run` path. */
export function styleFor(stream: NodeJS.WriteStream): Style {
  const entries = Object.entries(FORMATS).map(([tone, format]) => [
    tone,
    (text: string) => styleText(format, text, { stream }),
  ]);
  return Object.fromEntries(entries);
}

/** For standard output, as in `style.bad("error")`. */
export const style: Style = styleFor(process.stdout);
