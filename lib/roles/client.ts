export { printReply } from "../base/system/streams.ts";
export { askEngine } from "../core/resident/client.ts";
