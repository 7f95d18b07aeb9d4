import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { recordBytecodeOrder } from "./bytecode-order.ts";
import { compile } from "./compile.ts";

const DIST = join(import.meta.dir, "../dist");

mkdirSync(DIST, { recursive: true });
const scratch = mkdtempSync(join(DIST, "training-"));
try {
  await compile({ outfile: join(DIST, "hookcage"), bytecodeOrder: await recordBytecodeOrder(scratch) });
} finally {
  rmSync(scratch, { recursive: true });
}
