import { count } from "../../base/text/count.ts";
import { visible } from "../../base/text/visible.ts";
import { pad } from "../output/layout.ts";
import type { Page } from "../output/old-page.ts";
import type { Diagnosis } from "./diagnose.ts";
import type { Area } from "./finding.ts";

const TITLES: Readonly<Record<Area, string>> = {
  sandbox: "Sandbox",
  hooks: "Hook files and trust",
  files: "Audit log and permissions",
  shell: "Shell",
  agents: "Agents",
};
const TONES = { ok: "good", warning: "warning", problem: "bad" } as const;
const INDENT = 11;

export function renderDiagnosis({ findings }: Diagnosis, page: Page): string {
  const { style } = page;
  const sections = [...Map.groupBy(findings, ({ area }) => area)].flatMap(([area, group]) => [
    page.heading(TITLES[area]),
    ...group.flatMap(({ status, message, fix, commands }) => [
      page.mention(message, pad(`  ${style[TONES[status]](status)}`, INDENT)),
      fix && page.mention(fix, pad(style.dim("      fix"), INDENT)),
      // Not wrapped, so that they can be pasted.
      ...commands.map((line) => `${pad("", INDENT)}${style.code(visible(line))}\n`),
    ]),
  ]);
  const total = (wanted: string): string => count(findings.filter(({ status }) => status === wanted).length, wanted);
  return [...sections, page.heading(`${total("problem")}, ${total("warning")}`)].join("").trimStart();
}
