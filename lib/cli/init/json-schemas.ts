import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { loadBuiltin } from "../../../plugins/index.ts";
import { formatJson } from "../../base/jsonc/format.ts";
import { BUILTINS } from "../../core/config/builtins.ts";
import { DeclarationsSchema } from "../../core/config/declarations.ts";
import { CommandHandlerSchema, GrantsSchema, PluginHandlerSchema, SettingsSchema } from "../../core/config/schema.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { EVENTS, type EventRules } from "../../core/event/events.ts";
import type { Hook } from "../../core/plugin/api.ts";
import { CaseFileSchema } from "../test/case-schema.ts";
import { DESCRIPTIONS } from "./descriptions.ts";

const BLOCK_EFFECTS: Readonly<Record<EventRules["block"], string>> = {
  prevent: "A block stops the action.",
  resume: "A block keeps the agent working.",
  feedback: "A block is feedback to the model.",
  none: "Cannot block.",
};

/** Checks that JSON Schema cannot express are left to `hookcage check`. */
function convert(schema: v.GenericSchema): JsonSchema {
  const { $schema: _draft, ...converted } = toJsonSchema(schema, { errorMode: "ignore", typeMode: "input" });
  return converted;
}

function described(schema: JsonSchema): JsonSchema {
  const texts: Readonly<Record<string, string>> = DESCRIPTIONS;
  const inner = (child: JsonSchema | boolean): JsonSchema => (typeof child === "object" ? described(child) : {});
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [
    name,
    { description: texts[name], ...inner(field) },
  ]);
  return { ...schema, anyOf: schema.anyOf?.map(inner), properties: schema.properties && Object.fromEntries(fields) };
}

/** Unlike the parser, this schema rejects unknown fields, so that an editor flags a misspelt field. */
function handlerSchema(entries: v.ObjectEntries, scope: Scope): JsonSchema {
  const { canApprove: _userOnly, ...shared } = entries;
  const fields = SCOPES[scope].mayApproveCalls ? entries : { ...shared, sandbox: v.optional(GrantsSchema) };
  return described(convert(v.strictObject(fields)));
}

async function pluginSchema(scope: Scope): Promise<JsonSchema> {
  const name = v.optional(v.picklist(Object.keys(BUILTINS)));
  const builtins = Object.entries(BUILTINS).map(async ([builtin, { summary }]): Promise<JsonSchema> => {
    const { schema } = (await loadBuiltin(builtin)).default as Hook;
    return {
      if: { properties: { name: { const: builtin } }, required: ["name"] },
      // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword, in a value that is not a function
      then: { properties: { name: { description: summary }, options: schema ? convert(schema) : {} } },
    };
  });
  return {
    ...handlerSchema({ ...PluginHandlerSchema.entries, name }, scope),
    allOf: [{ oneOf: [{ required: ["path"] }, { required: ["name"] }] }, ...(await Promise.all(builtins))],
  };
}

function document(title: string, schema: JsonSchema): string {
  return `${formatJson({ $schema: "http://json-schema.org/draft-07/schema#", title, allowComments: true, allowTrailingCommas: true, ...schema })}\n`;
}

export async function hookFileSchema(scope: Scope): Promise<string> {
  const groups = { type: "array", items: { $ref: "#/definitions/group" } } as const;
  const events = Object.entries<EventRules>(EVENTS).map(([name, { matcherField, block }]) => {
    const matching = matcherField ? `The matcher tests ${matcherField}.` : "Matchers are ignored.";
    return [name, { description: `${matching} ${BLOCK_EFFECTS[block]}`, ...groups }];
  });
  const handler = { anyOf: [handlerSchema(CommandHandlerSchema.entries, scope), await pluginSchema(scope)] };
  return document("hookcage hook file", {
    type: "object",
    properties: {
      $schema: { type: "string" },
      ...(SCOPES[scope].mayHaveSettings ? described(convert(SettingsSchema)).properties : {}),
      ...described(convert(v.pick(DeclarationsSchema, SCOPES[scope].declares as ["extends"]))).properties,
      hooks: { type: "object", properties: Object.fromEntries(events), additionalProperties: groups },
    },
    definitions: {
      group: {
        type: "object",
        properties: {
          matcher: { type: "string", description: DESCRIPTIONS.matcher },
          hooks: { type: "array", items: handler },
        },
        required: ["hooks"],
      },
    },
  });
}

export function caseFileSchema(): string {
  return document("hookcage test cases", convert(CaseFileSchema));
}
