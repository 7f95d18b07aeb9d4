import { count } from "../../base/text/count.ts";
import type { Page } from "../output/page.ts";
import { bold, dim, pad, paint } from "../output/text.ts";
import type { Diagnosis } from "./diagnose.ts";
import type { Area } from "./health-check.ts";

const TITLES: Readonly<Record<Area, string>> = {
  sandbox: "Sandbox",
  engine: "Resident engine",
  hooks: "Hook files and trust",
  files: "Audit log and permissions",
  shell: "Shell",
  agents: "Agents",
};
const TONES = { ok: "good", warning: "warning", problem: "bad" } as const;
const INDENT = 11;

export function printDiagnosis({ findings }: Diagnosis, page: Page): void {
  for (const [area, group] of Map.groupBy(findings, ({ area }) => area)) {
    page.line(bold(TITLES[area]));
    for (const { status, message, fix, commands } of group) {
      page.line(message, pad(paint(TONES[status], `  ${status}`), INDENT));
      if (fix) page.line(fix, pad(dim("      fix"), INDENT));
      for (const command of commands) page.unwrapped([pad("", INDENT), paint("code", command)]);
    }
    page.line();
  }
  const total = (wanted: string): string => count(findings.filter(({ status }) => status === wanted).length, wanted);
  page.line(bold(`${total("problem")}, ${total("warning")}`));
}
