import { expect, test } from "bun:test";
import {
  cleanGradleSettings,
  cleanLines,
  cleanMavenSettings,
} from "../../../../lib/core/policy/reach/clean-settings.ts";

test.each([
  "proxy=socks5://user:SEC@proxy.example",
  "https-proxy=user:SEC@proxy.example:8080",
  "proxy = user:SEC@proxy.example:3128",
  "NPM_KEY=SEC",
  "registry=https://user:it's/SEC@npm.example/",
  "index-url = https://pypi.example/simple?sig=SEC",
  "//npm.example/:_authToken=SEC",
])("%s loses its secret", (line) => expect(cleanLines(line)).not.toContain("SEC"));

test.each(["registry=https://npm.example:8443/@scope/", "@scope:registry=https://npm.example/", "save-exact=true"])(
  "%s stays",
  (line) => expect(cleanLines(line)).toBe(line),
);

test("Gradle keeps only the settings that are not a build's own", () => {
  const secrets =
    "signingKey=SEC\nnexusPass=SEC\norg.gradle.project.repoPwd=SEC\nsigning.secretKey=a\\\n  org.gradle.SEC";
  const kept = "org.gradle.jvmargs=-Xmx2g\nsystemProp.https.proxyHost=proxy.example";
  expect(cleanGradleSettings(`${secrets}\n${kept}`)).toBe(kept);
});

test.each(["sonar.login", "db.pass", "repoPwd", "signingKey", "nexus.pat", "db.pw"])(
  "Maven loses the property %s",
  (name) => {
    expect(
      cleanMavenSettings(`<properties><${name}>SEC</${name}><keycloak.version>1</keycloak.version></properties>`),
    ).toBe("<properties><keycloak.version>1</keycloak.version></properties>");
  },
);
