// The one test file that `bun test` is given, inside the sandbox. It loads the author's test as a plugin is loaded.

import { importPlugin } from "../../core/plugin/loader.ts";

const { entry, modules } = await Bun.stdin.json();
await importPlugin(entry, modules);
