import type { Switch } from "../protocol/switch.ts";

export const CODEX_SWITCHES: readonly Switch[] = [{ setting: "features.hooks", offWhen: false, file: "config.toml" }];
