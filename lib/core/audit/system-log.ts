import { messageOf } from "../../base/errors.ts";
import { tryReadText } from "../../base/system/files.ts";
import { EPROTOTYPE, SOCK_DGRAM, SOCK_STREAM } from "../../base/system/kernel.ts";
import { withDescriptor } from "../../base/system/open-path.ts";
import { checked } from "../../base/system/syscall.ts";
import { openUnixSocket, sendPatiently } from "../../base/system/unix-sockets.ts";
import type { AuditRecord } from "./record.ts";

const SYSTEM_LOG = "/dev/log";
/** The facility `authpriv` and the level `info`, as RFC 3164 adds them up. */
const PRIORITY = 10 * 8 + 6;
const PATIENCE_MS = 1000;

/** Adds the user's and the machine's name. Neither comes from the environment, which a user or repository can set. */
export function identified(record: AuditRecord): AuditRecord {
  const uid = String(process.getuid?.());
  const accounts = tryReadText("/etc/passwd")
    ?.split("\n")
    .map((line) => line.split(":"));
  const user = accounts?.find((fields) => fields[2] === uid)?.[0] ?? uid;
  return { ...record, user, machine: tryReadText("/proc/sys/kernel/hostname")?.trim() };
}

/** Sends records to the system log. A failure must never change a verdict, so it is given back as a message. */
export function sendToSystemLog(records: readonly AuditRecord[]): string[] {
  try {
    const forDatagrams = openUnixSocket("connect", SOCK_DGRAM, SYSTEM_LOG);
    // syslog-ng listens on a stream, where each record ends with its line.
    const isStream = forDatagrams === -EPROTOTYPE;
    const socket = isStream ? openUnixSocket("connect", SOCK_STREAM, SYSTEM_LOG) : forDatagrams;
    checked(`connect to ${SYSTEM_LOG}`, socket);
    withDescriptor(socket, () => {
      for (const record of records) {
        const line = Buffer.from(
          `<${PRIORITY}>hookcage[${process.pid}]: ${JSON.stringify(record)}${isStream ? "\n" : ""}`,
        );
        checked(`write to ${SYSTEM_LOG}`, sendPatiently(socket, line, PATIENCE_MS));
      }
      return 0;
    });
    return [];
  } catch (error) {
    return [`Cannot send records to the system log, as your organisation asks: ${messageOf(error)}.`];
  }
}
