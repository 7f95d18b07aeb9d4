// The entries of a `network` list, such as `*.example.com` and `[::1]:443`.

export interface HostEntry {
  /** In lower case, with no trailing dot and no brackets. */
  readonly pattern: string;
  readonly port: number | undefined;
}

/** What `localhost` stands for. */
export const LOOPBACK_ADDRESSES = ["127.0.0.1", "::1"];

export function parseHostEntry(entry: string): HostEntry {
  const [, bracketed, plain, port] = /^(?:\[(.*)\]|([^:]*))(?::(\d+))?$/.exec(entry) ?? [];
  return {
    pattern: (bracketed ?? plain ?? entry).toLowerCase().replace(/\.$/, ""),
    port: port ? Number(port) : undefined,
  };
}

/** Whether `pattern` matches every host that `narrow` does. `narrow` is a host or another pattern. */
export function patternCovers(pattern: string, narrow: string): boolean {
  if (pattern === narrow) return true;
  if (pattern === "localhost") return LOOPBACK_ADDRESSES.includes(narrow);
  const isAddress = /^[\d.]+$|:/.test(narrow);
  return pattern.startsWith("*.") && narrow.endsWith(pattern.slice(1)) && !isAddress;
}

/** The intersection of a `network` grant and a cap on it. */
export function limitNetwork(
  asked: boolean | readonly string[],
  cap: boolean | readonly string[] = true,
): boolean | readonly string[] {
  if (cap === true || asked === false) return asked;
  const both = asked === true ? cap || [] : asked.flatMap((one) => (cap || []).flatMap((other) => overlap(one, other)));
  return both.length > 0 && [...new Set(both)];
}

/** The intersection of two entries: the narrower pattern with the narrower port. Empty if they do not overlap. */
function overlap(oneEntry: string, otherEntry: string): string[] {
  const [one, other] = [parseHostEntry(oneEntry), parseHostEntry(otherEntry)];
  const [wide, narrow] = patternCovers(one.pattern, other.pattern) ? [one, other] : [other, one];
  const port = one.port ?? other.port;
  if (!patternCovers(wide.pattern, narrow.pattern) || (other.port ?? port) !== port) return [];
  const host = narrow.pattern.includes(":") ? `[${narrow.pattern}]` : narrow.pattern;
  return [port === undefined ? host : `${host}:${port}`];
}
