import * as v from "valibot";

const text = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const list = v.pipe(v.array(v.string()), v.nonEmpty("must not be empty"));
const plainWords = v.regex(
  /^[^"'`$|&;<>()\\*\n]*$/,
  'must be plain words, since no shell reads it. Use a list, such as ["sh", "-c", "a && b"]',
);

const Step = v.pipe(
  v.strictObject({
    command: v.union([v.pipe(text, plainWords), list]),
    files: v.optional(v.union([text, list])),
    passFiles: v.optional(v.boolean()),
  }),
  v.transform(({ command, files, passFiles }) => ({
    argv: typeof command === "string" ? command.trim().split(/\s+/) : command,
    globs: typeof files === "string" ? [files] : files,
    passFiles: passFiles ?? files !== undefined,
  })),
);

export type Step = v.InferOutput<typeof Step>;

export const Options = v.strictObject({ commands: v.optional(v.array(Step)) });
