import { expect, test } from "bun:test";
import { linesWithoutCredentials } from "../../../../lib/core/policy/reach/credentials.ts";

test.each([
  "proxy=socks5://user:SEC@proxy.example",
  "https-proxy=user:SEC@proxy.example:8080",
  "proxy = user:SEC@proxy.example:3128",
  "NPM_KEY=SEC",
  "registry=https://user:it's/SEC@npm.example/",
  "index-url = https://pypi.example/simple?sig=SEC",
  "//npm.example/:_authToken=SEC",
])("%s loses its secret", (line) => expect(linesWithoutCredentials(line)).not.toContain("SEC"));

test.each(["registry=https://npm.example:8443/@scope/", "@scope:registry=https://npm.example/", "save-exact=true"])(
  "%s stays",
  (line) => expect(linesWithoutCredentials(line)).toBe(line),
);
