import * as v from "valibot";
import type { Environment } from "../../base/system/environment.ts";
import { judgePlugin, PluginQuestion } from "./plugin.ts";
import { judgeSettings, SettingsQuestion } from "./settings.ts";
import { judgeSkill, judgeSubagent, SkillQuestion, SubagentQuestion } from "./skills.ts";
import { type Surroundings, surroundingsOf } from "./surroundings.ts";

type Topic = (question: unknown, environment: Environment) => object;

function topic<T>(schema: v.GenericSchema<unknown, T>, judge: (question: T, where: Surroundings) => object): Topic {
  return (question, environment) => judge(v.parse(schema, question), surroundingsOf(environment));
}

/** What the bridge asks about, each time that Claude Code is about to load hooks from there. */
export const BRIDGE_TOPICS: Readonly<Record<string, Topic>> = {
  settings: topic(SettingsQuestion, judgeSettings),
  plugin: topic(PluginQuestion, judgePlugin),
  skill: topic(SkillQuestion, judgeSkill),
  subagent: topic(SubagentQuestion, judgeSubagent),
};
