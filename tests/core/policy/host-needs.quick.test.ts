// The hosts here are only text, and nothing connects to them.
import { expect, test } from "bun:test";
import { hostNeed } from "../../../lib/core/policy/refusals/needs.ts";
import { command } from "../../support/world.ts";

const offerFor = (host, networkLimit = undefined) =>
  hostNeed(host, { hook: { handler: command("true"), sandbox: { networkLimit } } });

test.each(["metadata.invalid", "169.254.0.1:80"])("%s is never offered, since it may hand out credentials", (host) => {
  expect(offerFor(host)).toEqual({ id: expect.any(String), action: `connect to ${host}`, advice: expect.any(String) });
});

test("any other host is offered, unless the organisation forbids it", () => {
  expect(offerFor("a.invalid").grants).toEqual({ network: ["a.invalid"] });
  expect(offerFor("a.invalid", ["b.invalid"]).advice).toContain("organisation");
});
