export type WorkspaceGrant = "read" | "write" | "full";

/** What a handler asks for beyond the default sandbox. */
export interface Grants {
  readonly workspace?: WorkspaceGrant;
  readonly read?: readonly string[];
  readonly write?: readonly string[];
  /** All of it, none, or a list of hosts. */
  readonly network?: boolean | readonly string[];
  readonly git?: "read" | "write";
  readonly env?: readonly string[];
  readonly envFile?: boolean;
}

/** What two `network` grants open together. */
export function joinNetworks(one: Grants["network"], other: Grants["network"]): boolean | readonly string[] {
  if (one === true || other === true) return true;
  const hosts = [...new Set([...(one || []), ...(other || [])])];
  return hosts.length > 0 && hosts;
}

/** All that any of the grants gives. A path that another makes needless is left out. */
export function mergeGrants(all: readonly Grants[]): Grants {
  const merged: { -readonly [Name in keyof Grants]: Grants[Name] } = Object.assign({}, ...all);
  const listed = (name: "read" | "write" | "env"): string[] => [
    ...new Set(all.flatMap((grants) => grants[name] ?? [])),
  ];
  const lies = (path: string, other: string): boolean => `${path}/`.startsWith(other.replace(/\/?$/, "/"));
  const write = listed("write").filter(
    (path, at, paths) => !paths.some((other, index) => lies(path, other) && (index < at || !lies(other, path))),
  );
  const read = listed("read").filter((path) => !write.some((other) => lies(path, other)));
  for (const [name, list] of [
    ["read", read],
    ["write", write],
    ["env", listed("env")],
  ] as const) {
    if (list.length > 0) merged[name] = list;
    else delete merged[name];
  }
  if ("network" in merged) merged.network = all.map(({ network }) => network).reduce(joinNetworks, false);
  return merged;
}
