import type { Switch } from "../protocol/switch.ts";

export const CLAUDE_SWITCHES: readonly Switch[] = [{ setting: "disableAllHooks", offWhen: true }];
