import { type Command, forEachChild, parse, type Redirection, type SyntaxNode, type Word } from "unbash";
import { readShell } from "./commands.ts";
import { evaluation, innerCommands } from "./wrappers.ts";

/** A command with a literal program and arguments, which runs no other command and redirects to no file. */
export interface PlainCommand {
  /** Unquoted. An argument may still be a wildcard for file names. */
  readonly argv: readonly string[];
  /** Its words as written, with single spaces between them. */
  readonly text: string;
}

/** What may join plain commands: new lines, `;`, `&`, `&&`, `||` and `|`. */
const LISTS = ["Script", "Statement", "AndOr", "Pipeline"];
const FIXED_TEXT = ["Word", "Literal", "SingleQuoted", "DoubleQuoted"];

/** The commands of a line, or `undefined` if the line is empty or has anything but plain commands. */
export function plainCommands(line: string): PlainCommand[] | undefined {
  // Shells and parsers disagree on control characters and on a line continued within a word.
  if (/[^\P{Cc}\t\n]|\S\\\n/u.test(line) || !readShell(line).complete) return undefined;
  const commands: PlainCommand[] = [];
  const collect = (node: SyntaxNode): boolean => {
    if (node.type !== "Command") return LISTS.includes(node.type) && childrenOf(node).every(collect);
    const command = plainCommand(node);
    if (command) commands.push(command);
    return command !== undefined;
  };
  return collect(parse(line)) && commands.length > 0 ? commands : undefined;
}

function plainCommand({ name, prefix, args, redirects }: Command): PlainCommand | undefined {
  if (!name || prefix.length > 0 || !redirects.every(isHarmless) || !isMadeOf(FIXED_TEXT, name)) return undefined;
  if (!args.every((word): word is Word => isMadeOf([...FIXED_TEXT, "Glob"], word))) return undefined;
  const words = [name, ...args];
  const argv = words.map(({ value }) => value);
  const runsOthers = evaluation(argv, "") !== undefined || innerCommands(argv, undefined).length > 0;
  return runsOthers ? undefined : { argv, text: words.map(({ text }) => text).join(" ") };
}

/** Whether a redirection only involves /dev/null or the two output streams. */
function isHarmless(redirection: Redirection): boolean {
  if (redirection.type !== "Redirect") return false;
  const { descriptor, operator, target } = redirection;
  if (descriptor?.type === "FileDescriptorVariable") return false;
  return /^((<|&?>>?)\/dev\/null|>&[12])$/.test(`${operator}${target?.text}`);
}

function isMadeOf(types: readonly string[], node: SyntaxNode): boolean {
  return types.includes(node.type) && childrenOf(node).every((child) => isMadeOf(types, child));
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => {
    children.push(child);
  });
  return children;
}
