import { inFolder, words } from "./protocol/profile.ts";

/**
 * The files that agents without hookcage support run or obey, relative to a workspace or to home.
 * A hook must not plant anything for these agents either.
 */
export const OTHER_AGENTS: Readonly<Record<string, readonly string[]>> = {
  Amp: [...inFolder(".amp", "plugins settings.json"), ".config/amp"],
  Antigravity: words(".agents/hooks.json .gemini/config/hooks.json"),
  Auggie: inFolder(".augment", "settings.json settings.local.json hooks"),
  Cline: [...inFolder(".cline", "hooks plugins"), ".clinerules/hooks"],
  Crush: words("crush.json .crush.json .config/crush"),
  Goose: [".agents/plugins"],
  "Kimi Code": inFolder(".kimi-code", "config.toml mcp.json"),
  Kiro: inFolder(".kiro", "hooks agents settings"),
  Windsurf: words(".windsurf/hooks.json .codeium/windsurf/hooks.json"),
};
