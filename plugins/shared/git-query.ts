/** What a git command prints, or `undefined` where it fails or there is no git. */
export async function queryGit(folder: string, ...args: readonly string[]): Promise<string | undefined> {
  if (!Bun.which("git")) return undefined;
  // Switch off the programs that a repository's git settings could make a query run.
  const settings = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "core.quotePath=false"];
  const git = Bun.spawn(["git", ...settings, "-c", "color.ui=false", ...args], { cwd: folder, stderr: "ignore" });
  const [output, exitCode] = await Promise.all([git.stdout.text(), git.exited]);
  return exitCode === 0 ? output : undefined;
}
