import type {
  CommandHandlerSchema,
  GrantsSchema,
  PluginHandlerSchema,
  SettingsSchema,
} from "../../core/config/schema.ts";

type FieldOf<Schema> = Schema extends { entries: infer Entries } ? keyof Entries : never;
type Field = FieldOf<
  typeof CommandHandlerSchema | typeof PluginHandlerSchema | typeof GrantsSchema | typeof SettingsSchema
>;

/** What an editor shows for each field of a hook file. Kept out of the schemas, which every event has to build. */
export const DESCRIPTIONS: Readonly<
  Record<Field | "backend" | "landlockAbi" | "supervisor" | "matcher" | "required" | "extends", string>
> = {
  matcher: "Names joined by | match exactly; anything else is a regular expression. Omit it to match everything.",
  type: "A shell command, or a TypeScript or built-in plugin.",
  command: "Run by bash at the top of the workspace, with the event on standard input. Exit 2 blocks.",
  args: "Arguments for the command, passed as they are and not read by a shell.",
  path: "A plugin's file: relative to the workspace in a repository's hook file, and to this folder in the user's.",
  name: "A built-in plugin.",
  options: "Given to the plugin.",
  timeout: "Seconds until the hook is ended. The default is 60 and the most is 600.",
  if: "Run only for tool calls that match this rule, such as Bash(git *) or Edit(*.ts), or any in a list.",
  id: "A name for hookcage disable and enable, which outlasts a change of the command.",
  enabled: "false keeps it off, except for those who run hookcage enable.",
  from: "The agents that it was imported from. uninstall and export give it back to them.",
  required: "Hold tool calls until each person has reviewed these hooks.",
  extends: "Packs whose hooks run too: installed packages by name, or folders by path.",
  hosts: "Run only under these agents, or with a ! before each name, under all the others.",
  async: "Run in the background. An async hook cannot block.",
  onFailure:
    'What a crash, a timeout or broken output does. By default it is a notice. "continue" also keeps a guard that cannot start from holding calls.',
  statusMessage: "Accepted so that entries can be pasted from an agent's settings.",
  pin: "Globs of more workspace files that an approval covers, such as a script's configuration.",
  canApprove: "User file only: lets this hook approve a tool call or rewrite its input.",
  sandbox: 'What hooks may reach beyond the default sandbox. Only the user file may say "off".',
  workspace: 'Commands write the workspace by default and plugins read it. "full" opens protected paths such as .git.',
  read: "More paths to read. ~ is the home folder.",
  write: "More paths to write, which need not exist yet. ~ is the home folder, and * is any part of a file's name.",
  network: "true for all of the network, or a list of hosts such as pypi.org, *.example.com and 127.0.0.1:8080.",
  git: '"write" lets the hook stage, commit and stash.',
  env: "Names of environment variables to pass on.",
  envFile: "Allow writing $CLAUDE_ENV_FILE.",
  sockets:
    "Paths of Unix sockets to connect to. Docker's, tmux's and the session bus are a full escape from the sandbox.",
  helpers: "Lets what the hook starts in the background keep running, confined, until the agent ends.",
  backend: "How hooks are confined. Both enforce the whole policy. auto takes bwrap for most commands.",
  landlockAbi: "Use Landlock as if the kernel had at most this ABI.",
  supervisor: "false runs hooks as on a machine where no supervisor can.",
  resident: "false runs every event in a process of its own, with no resident engine. That is slower.",
  stopLimit: "How many times in a row hooks may keep the agent from stopping. The default is 8.",
  keepLogDays: "Deletes rotated audit logs whose last record is older than this many days. By default none is deleted.",
};
