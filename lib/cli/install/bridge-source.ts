// Evaluated while compiling: scripts/compile.ts puts the value in this module's place.
import { readFileSync } from "node:fs";

export const BRIDGE_SOURCE: string = readFileSync(`${import.meta.dir}/../../core/hosts/claude/mod/register.ts`, "utf8");
