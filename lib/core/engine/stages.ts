// The stages of dispatch.ts after its early exit. One module, so that they load as one piece.

export { HeadStart } from "../sandbox/head-start.ts";
export { assessFile } from "./assess-file.ts";
export { combineResults } from "./combine-results.ts";
export { followAgent } from "./follow-agent.ts";
export { noticesFor } from "./notices.ts";
export { planEvent } from "./plan.ts";
export { reportBypass } from "./report-bypass.ts";
export { runPlan } from "./run-plan.ts";
export { limitStops } from "./stop-limit.ts";
export { takeoverNotices } from "./takeover-notices.ts";
export { upgradeHookState } from "./upgrade-state.ts";
