import { snippet } from "../../core/config/diagnostic.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { plainGrantsOf } from "../../core/policy/refusals/need.ts";
import type { Page } from "../output/page.ts";
import { bold, dim, paint } from "../output/text.ts";
import type { RefusedHook } from "./refused-hooks.ts";
import { isGrantedPersonally } from "./refused-hooks.ts";

export function printRefused(
  page: Page,
  hook: RefusedHook,
  { shared, offers }: { shared: boolean; offers: boolean },
): void {
  const { source, events, request, needs } = hook;
  const { inRepository } = SCOPES[source.scope];
  const isForPack = request.hook.handler.pack !== undefined && plainGrantsOf(needs).length > 0;
  page.line([
    bold(inRepository ? "The repository's hook" : source.root ? "A pack's hook" : "Your hook"),
    dim(` on ${events.join(", ")}`),
  ]);
  page.quote(`  ${request.hook.handler.type}`, request.hook.label);
  for (const { action, grants, advice = "", warning, choice, creates } of needs) {
    page.quote("  tried to", action);
    if (!offers) continue;
    if (grants)
      page.quote(paint("warning", "  grant"), snippet(choice === "canApprove" ? { canApprove: true } : grants));
    else page.note("  not offered", advice);
    if (creates) page.note("  note", "hookcage makes the empty folder, and the hook cannot write in it");
    if (warning) page.note(paint("bad", "  warning"), warning);
    if (choice) page.note("  only with", `hookcage allow --also ${choice}`);
  }
  if (offers && needs.some(({ grants }) => grants))
    page.note(
      "  goes",
      isGrantedPersonally(hook, shared)
        ? `to you alone${inRepository ? ", in this repository" : ""}${isForPack ? ", for every hook of its pack" : ""}`
        : `into ${source.path}`,
    );
  page.line();
}
