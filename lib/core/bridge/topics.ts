import * as v from "valibot";
import { judgePlugin, PluginQuestion } from "./plugin.ts";
import { judgeSettings, SettingsQuestion } from "./settings.ts";
import { judgeSkill, judgeSubagent, SkillQuestion, SubagentQuestion } from "./skills.ts";
import type { Surroundings } from "./surroundings.ts";

type Topic = (question: unknown, where: Surroundings) => object;

function topic<T>(schema: v.GenericSchema<unknown, T>, judge: (question: T, where: Surroundings) => object): Topic {
  return (question, where) => judge(v.parse(schema, question), where);
}

/** What the bridge asks about, each time that Claude Code is about to load hooks from there. */
export const BRIDGE_TOPICS: Readonly<Record<string, Topic>> = {
  settings: topic(SettingsQuestion, judgeSettings),
  plugin: topic(PluginQuestion, judgePlugin),
  skill: topic(SkillQuestion, judgeSkill),
  subagent: topic(SubagentQuestion, judgeSubagent),
};
