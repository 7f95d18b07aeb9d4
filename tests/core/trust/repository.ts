import { loadSources } from "../../../lib/core/config/sources.ts";
import { assessTrust } from "../../../lib/core/trust/assess.ts";
import { takeSnapshot } from "../../../lib/core/trust/snapshot.ts";
import { TrustStore } from "../../../lib/core/trust/store.ts";
import { locationsFor } from "../../../lib/core/workspace/locations.ts";
import { on, world } from "../../support/world.ts";

/** A world with `handlers` and `files`, whose trust is worked out in this process. */
export function repository(handlers, files = {}) {
  const w = world();
  for (const [path, text] of Object.entries(files)) w.write(path, text);
  w.repoHooks(on("PreToolUse", handlers));
  const open = (checkout = {}) => {
    const locations = { ...locationsFor(w.workspace, w.env), ...checkout };
    return [loadSources(locations).find(({ scope }) => scope === "repo"), locations];
  };
  const snapshot = (checkout) => takeSnapshot(...open(checkout));
  return Object.assign(w, {
    snapshot,
    store: () => new TrustStore(open()[1]),
    pinned: () => snapshot().manifest.pins.map(({ path }) => path),
    unpinned: () => [...snapshot().unpinned.values()].flat(),
    assess: (options, checkout) => assessTrust(...open(checkout), options),
    approve(checkout) {
      const approved = snapshot(checkout);
      new TrustStore(open(checkout)[1]).approve(approved);
      return approved.digest;
    },
  });
}
