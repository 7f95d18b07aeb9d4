export type WorkspaceGrant = "read" | "write" | "full";

/** What a handler asks for beyond the default sandbox. */
export interface Grants {
  readonly workspace?: WorkspaceGrant;
  readonly read?: readonly string[];
  readonly write?: readonly string[];
  /** `true` for the whole network, `false` for none, or a list of hosts. */
  readonly network?: boolean | readonly string[];
  readonly git?: "read" | "write";
  readonly env?: readonly string[];
  readonly envFile?: boolean;
  /** The paths of other programs' Unix sockets. */
  readonly sockets?: readonly string[];
  /** Whether processes that the hook leaves running may stay until the agent ends. */
  readonly helpers?: boolean;
}

/** The union of two `network` grants. */
export function joinNetworks(one: Grants["network"], other: Grants["network"]): boolean | readonly string[] {
  if (one === true || other === true) return true;
  const hosts = [...new Set([...(one || []), ...(other || [])])];
  return hosts.length > 0 && hosts;
}

/** Merges grants. A path that a `write` grant already covers is left out. */
export function mergeGrants(all: readonly Grants[]): Grants {
  const merged: { -readonly [Name in keyof Grants]: Grants[Name] } = Object.assign({}, ...all);
  const listed = (name: "read" | "write" | "env" | "sockets"): string[] => [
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
    ["sockets", listed("sockets")],
  ] as const) {
    if (list.length > 0) merged[name] = list;
    else delete merged[name];
  }
  if (all.some(({ workspace }) => workspace === "full")) merged.workspace = "full";
  if ("network" in merged) merged.network = all.map(({ network }) => network).reduce(joinNetworks, false);
  return merged;
}
