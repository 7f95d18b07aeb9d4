import * as v from "valibot";
import { HookcageError } from "../../base/errors.ts";
import type { JsonPath } from "../../base/jsonc/parse.ts";
import {
  decodeText,
  firstRepeatedProperty,
  JsoncError,
  locator,
  nodeAt,
  parseJsonc,
  valueAt,
} from "../../base/jsonc/parse.ts";
import { readRegularFile } from "../../base/system/files.ts";
import { describeIssue } from "../../base/text/describe-issue.ts";
import { type CaseFields, CaseFileSchema } from "./case-schema.ts";

const CASE_FILE_LIMIT = 4 << 20;

export interface Case extends CaseFields {
  readonly path: string;
  readonly line: number;
  /** Selects the hooks whose label contains it. */
  readonly hook: string;
}

/** @throws HookcageError naming the line of the first thing that is wrong. */
export function readCaseFile(path: string): Case[] {
  const bytes = readRegularFile(path, CASE_FILE_LIMIT)?.bytes;
  if (!bytes) throw new HookcageError(`${path} does not exist`);
  const text = decodeText(path, bytes);
  const root = parseJsonc(path, text);
  const locate = locator(text);
  if (root?.type !== "object") throw new JsoncError(path, locate(0), 'expected an object such as { "cases": [ ... ] }');

  const nodes = nodeAt(root, ["cases"])?.children ?? [];
  const repeated = [root, ...nodes].map((node) => firstRepeatedProperty(node)).find(Boolean);
  if (repeated) throw new JsoncError(path, locate(repeated.key.offset), `"${repeated.name}" appears more than once`);

  const result = v.safeParse(CaseFileSchema, valueAt(root), { abortEarly: true });
  if (!result.success) {
    const [issue] = result.issues;
    const steps = (issue.path ?? []).map(({ key }) => key) as JsonPath;
    const node = nodeAt(root, steps) ?? nodeAt(root, steps.slice(0, -1)) ?? root;
    throw new JsoncError(path, locate(node.offset), describeIssue(issue));
  }
  const { hook = "", cases } = result.output;
  return cases.map((fields, index) => ({ ...fields, path, hook, line: locate(nodes[index]?.offset ?? 0).line }));
}
