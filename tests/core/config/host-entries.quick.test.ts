import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { limitNetwork } from "../../../lib/core/sandbox/network/host-entries.ts";
import { listOpens } from "../../../lib/core/sandbox/network/hosts.ts";
import { holds } from "../../support/property.ts";

const NAMES = ["a.com", "x.a.com", "y.x.a.com", "xa.com", "localhost", "127.0.0.1", "10.0.0.1"];
const entry = fc
  .tuple(
    fc.constantFrom(...NAMES, "A.com.", "*.a.com", "*.x.a.com", "*.1", "[::1]"),
    fc.constantFrom("", ":80", ":443"),
  )
  .map((parts) => parts.join(""));
const network = fc.oneof(fc.boolean(), fc.array(entry, { maxLength: 3 }));
const opens = (grant, host, port) => (typeof grant === "boolean" ? grant : listOpens(grant, host, port));

test("a capped grant opens exactly what both the grant and the cap open", () =>
  holds(network, network, (asked, cap) => {
    for (const host of [...NAMES, "::1"])
      for (const port of [80, 443])
        expect(opens(limitNetwork(asked, cap), host, port)).toBe(opens(asked, host, port) && opens(cap, host, port));
  }));
