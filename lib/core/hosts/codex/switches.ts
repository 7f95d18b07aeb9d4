import type { Switch } from "../protocol/switch.ts";

const place = { file: "config.toml", projectFiles: [".codex/config.toml"] };

export const CODEX_SWITCHES: readonly Switch[] = [
  { setting: "features.hooks", offWhen: false, ...place, pinnable: true },
  { setting: "features.codex_hooks", offWhen: false, ...place, pinnable: true },
];
