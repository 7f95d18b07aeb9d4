/** The arguments with which hookcage starts copies of itself. They are not for people, and give no extra rights. */
export const INTERNAL = {
  confine: "--internal-confine",
  plugin: "--internal-plugin",
  asyncHooks: "--internal-async",
  resident: "--internal-resident",
} as const;
