import { HookcageError } from "../../base/errors.ts";
import { withoutRootCapabilities } from "../../base/system/capabilities.ts";
import { close, seek } from "../../base/system/descriptor.ts";
import { makeMemoryFile } from "../../base/system/memory-files.ts";
import { encodeName } from "../../base/system/names.ts";
import { openRealPath } from "../../base/system/open-path.ts";
import { FIRST_HANDLE } from "./channels.ts";
import type { Channel } from "./hook-process.ts";
import { HookProcess } from "./hook-process.ts";

/** A bind mount that shows the real path `real` to the hook at `path`. */
export interface Bind {
  readonly path: string;
  readonly real: string;
  readonly writable: boolean;
  /** Whether the mount removes access, so that the hook must not run without it. */
  readonly protects: boolean;
}

/** Covers one of our real paths with an empty file or folder, or with a file that holds `text`. */
export interface Mask {
  readonly real: string;
  readonly cover: "file" | "folder";
  readonly text?: string;
}

export type MountStep = string | Bind | Mask;

/** All that a launcher gets before its instructions. It is plain data, and names no hook to run. */
export interface LauncherSpec {
  readonly argv: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
  readonly channels: readonly Channel[];
  /** Whether even root's launcher starts with no capabilities. */
  readonly dropsCapabilities?: boolean;
  /** bwrap's options. */
  readonly mounts?: readonly MountStep[];
}

/** Starts a launcher, which waits for its instructions. */
export function startLauncher(spec: LauncherSpec): HookProcess {
  const { argv, environment, mounts } = spec;
  const handles: number[] = [];
  try {
    const options = mounts?.flatMap((step) => optionsFor(step, handles));
    const around = spec.dropsCapabilities ? withoutRootCapabilities : undefined;
    const channels: readonly Channel[] = options ? [...spec.channels, "mounts"] : spec.channels;
    const child = new HookProcess(
      { argv, environment, cwd: "/", handles, around, isBwrap: options !== undefined },
      channels,
    );
    if (options) child.send("mounts", encodeName(`${options.join("\0")}\0`));
    return child;
  } finally {
    for (const handle of handles) close(handle);
  }
}

function optionsFor(step: MountStep, handles: number[]): string[] {
  if (typeof step === "string") return [step];
  if (!("cover" in step)) return bindOptions(step, handles);
  if (step.text !== undefined) {
    const file = makeMemoryFile("text", Buffer.from(step.text), 0o644, false);
    seek(file, 0);
    return ["--ro-bind-data", handOn(file, handles), step.real];
  }
  return step.cover === "file" ? ["--ro-bind", "/dev/null", step.real] : ["--tmpfs", step.real];
}

/** Mounts by handle, never by name: a hook that is already running could swap the name for a link to anywhere. */
function bindOptions({ path, real, writable, protects }: Bind, handles: number[]): string[] {
  const handle = openRealPath(real);
  if (handle < 0 && protects) throw new HookcageError(`${path} changed while its sandbox was being set up`);
  if (handle < 0) return [];
  return [writable ? "--bind-fd" : "--ro-bind-fd", handOn(handle, handles), path];
}

/** Adds a descriptor to those that bwrap gets, and gives the number that it will have there. */
function handOn(descriptor: number, handles: number[]): string {
  handles.push(descriptor);
  return String(FIRST_HANDLE + handles.length - 1);
}
