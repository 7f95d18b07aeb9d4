import { AGENTS } from "./index.ts";
import type { Profile } from "./protocol/profile.ts";

export const PROFILES: readonly Profile[] = AGENTS.map(({ load }) => load().profile);
