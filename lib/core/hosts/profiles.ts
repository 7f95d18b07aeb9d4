import { AGENTS } from "./index.ts";
import type { Installable, Profile } from "./protocol/profile.ts";

export const PROFILES: readonly Profile[] = AGENTS.map(({ load }) => load().profile);

export const INSTALLABLE: readonly Installable[] = PROFILES.filter(
  (profile): profile is Installable => profile.registration !== undefined,
);

/** The agents whose hooks can be put in hookcage's terms by `import`, and back by `export`. */
export const IMPORTABLE: readonly Installable[] = INSTALLABLE.filter(({ importing }) => importing);
