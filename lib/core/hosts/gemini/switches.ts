import type { Switch } from "../protocol/switch.ts";

export const GEMINI_SWITCHES: readonly Switch[] = [
  { setting: "hooksConfig.enabled", offWhen: false },
  { setting: "hooksConfig.disabled", offWhen: "listed" },
  { setting: "hooks.enabled", offWhen: false, former: true },
  { setting: "hooks.disabled", offWhen: "listed", former: true },
];
