const NAMES: Readonly<Record<string, string>> = { darwin: "macOS", win32: "Windows" };

/** What to tell someone whose system, as `process.platform` names it, is not Linux. */
export function noBackendMessage(platform: string): string {
  const name = NAMES[platform] ?? platform;
  return `There is no sandbox backend for ${name}. hookcage needs Linux with glibc, on x64 or arm64.`;
}
