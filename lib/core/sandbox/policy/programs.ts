import { lstat } from "../../../base/system/files.ts";
import { findTrustedProgram } from "../../workspace/programs.ts";
import type { SandboxRequest } from "./request.ts";

/** The shell, up to the text it is to run: bash without start-up files, or sh where there is no bash. */
export function shellPrefix(request: SandboxRequest): string[] {
  const bash = ["/bin/bash", "/usr/bin/bash"].find((path) => lstat(path)) ?? findTrustedProgram("bash", request);
  return bash ? [bash, "--noprofile", "--norc", "-c"] : ["/bin/sh", "-c"];
}
