import type { Switch } from "../protocol/switch.ts";

export const COPILOT_SWITCHES: readonly Switch[] = [{ setting: "disableAllHooks", offWhen: true }];
