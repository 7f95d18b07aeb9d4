import type { PluginModule } from "../scripts/modules.ts";

export interface SourcePosition {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Finds a failed import in the source. Bun names an import that it cannot resolve or link, but not its position. */
export function positionOfImport(error: unknown, modules: readonly PluginModule[]): SourcePosition | undefined {
  const { message = "", specifier, referrer } = Object(error) as Partial<ResolveMessage>;
  const missingName = /^Export named '(.+)' not found/.exec(message)?.[1];
  for (const { path, source } of modules) {
    const found = missingName
      ? source.matchAll(/\{([^{}]*)\}\s*from/g).find(([, names]) => names?.split(/[\s,]+/).includes(missingName))
      : source.matchAll(/["']([^"'\n]*)["']/g).find(([, text]) => path === referrer && text === specifier);
    if (!found) continue;
    const lines = source.slice(0, found.index).split("\n");
    return { file: path, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  }
  return undefined;
}
