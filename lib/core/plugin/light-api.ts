// The part of the API that needs no shell parser, which takes longer to load than most plugins take to run.
export { defineHook } from "./define-hook.ts";
export { touchedFiles } from "./touched-files.ts";
export { allow, ask, block, context, notice, rewrite } from "./verdicts.ts";
