import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryReadText } from "../../base/system/files.ts";
import { PACKED_TYPES } from "./packed-types.ts";

export const TYPES_FOLDER = "types";

// Named node_modules so that formatters, linters and the project's tsc skip it. Imports at run time never look here.
export const PACKAGES = `./${TYPES_FOLDER}/node_modules`;

export const TSCONFIG = `// For editors and tsc. hookcage runs plugins without reading this file.
{
  "compilerOptions": {
    "target": "esnext",
    "module": "preserve",
    "lib": ["esnext"],
    "strict": true,
    "noEmit": true,
    "skipLibCheck": true,
    "allowImportingTsExtensions": true,
    "typeRoots": ["${PACKAGES}"],
    "types": ["bun-types"],
    "paths": {
      "hookcage": ["${PACKAGES}/hookcage/plugin/api.d.ts"],
      "valibot": ["${PACKAGES}/valibot/dist/index.d.mts"]
    }
  }
}
`;

const MARK = "# For editors only. To get this folder back, run: hookcage init\n";

function ignoreFileText(): string {
  return `${MARK}# Build ${Bun.hash(PACKED_TYPES).toString(16)}\n*\n`;
}

/** Whether another build of hookcage wrote this folder. A folder of the user's own has no mark, and is never replaced. */
export function hasOlderTypes(folder: string): boolean {
  const text = tryReadText(join(folder, ".gitignore")) ?? "";
  return text.startsWith(MARK) && text !== ignoreFileText();
}

/** Creates or replaces the folder of declarations, whole or not at all. */
export function writeTypesFolder(folder: string): void {
  const packed = Buffer.from(PACKED_TYPES, "base64");
  const files: [string, string][] = JSON.parse(Bun.zstdDecompressSync(packed).toString());
  const staging = mkdtempSync(join(dirname(folder), ".types-"));
  const draft = join(staging, TYPES_FOLDER);
  try {
    for (const [path, text] of files) {
      const target = join(draft, "node_modules", path);
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, text);
    }
    writeFileSync(join(draft, ".gitignore"), ignoreFileText());
    if (hasOlderTypes(folder)) renameSync(folder, join(staging, "older"));
    renameSync(draft, folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
