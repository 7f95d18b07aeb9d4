import { join } from "node:path";
import { compile } from "./compile.ts";

await compile({ outfile: join(import.meta.dir, "../dist/hookcage") });
