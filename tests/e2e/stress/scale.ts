/** The full size, or with `--short` the one that CI uses. */
export const scaled = (full, short) => (process.env.STRESS === "short" ? short : full);
