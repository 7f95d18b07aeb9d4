/** The arguments with which hookcage starts copies of itself, or its bridge starts it. They are not for people, and give no extra rights. */
export const INTERNAL = {
  confine: "--internal-confine",
  plugin: "--internal-plugin",
  asyncHooks: "--internal-async",
  keeper: "--internal-keeper",
  resident: "--internal-resident",
  bridge: "--internal-bridge",
} as const;

/** Follows `INTERNAL.confine` when the launcher is likely to load a plugin itself. */
export const WILL_LOAD_PLUGIN = "plugin";
