// A small internet in a network namespace that has only loopback, with names and a certificate authority of its own.
import { join } from "node:path";
import { lacks, unmet } from "../../support/needs.ts";
import { SYSTEM_PATH, World } from "../../support/world.ts";

const PATH = `${SYSTEM_PATH}:/usr/sbin:/sbin`;
const IS_ROOT = process.getuid() === 0;
const UNSHARE = ["unshare", ...(IS_ROOT ? [] : ["--map-root-user"]), "--net", "--mount"];

export const PASSWORD = "SECRET";
export const PROXY = `http://me:p%40ss-${PASSWORD}@proxy.test:3128`;

const NAMES = {
  "127.0.0.1": "localhost loop.test",
  "::1": "localhost",
  "10.0.0.7": "inside.test",
  "10.0.0.8": "proxy.test",
  "203.0.113.7": "one.test twin.test wild.test a.wild.test b.a.wild.test notwild.test",
  "203.0.113.8": "two.test",
  "203.0.113.9": "index.test pypi.org files.pythonhosted.org registry.npmjs.org",
  "203.0.113.99": "exit.test",
  "2001:db8::7": "six.test",
  "fd00::7": "inside6.test",
};

export function lacksInternet() {
  const works = () => Bun.spawnSync([...UNSHARE, "ip", "address", "add", "fd00::7", "dev", "lo"], { env: { PATH } });
  return (
    lacks("unshare", "nsenter", "mount", "openssl", "python3", "curl") ||
    unmet(Bun.which("ip", { PATH }), "ip, from iproute2") ||
    unmet(works().success, "a network namespace with IPv6")
  );
}

/** Every address serves `site` on ports 80, 8080 and 443. See internet.py for the rest. */
export async function startInternet() {
  const site = new World();
  const certified = [...new Set(`${Object.values(NAMES).join(" ")} outside.test`.split(" "))];
  const alternatives = [...certified.map((name) => `DNS:${name}`), "IP:203.0.113.7", "IP:2001:db8::7"];
  const lines = Object.entries(NAMES).map(([address, names]) => `${address} ${names}\n`);
  site.write("~/names", lines.join(""));
  site.write("~/hosts", "127.0.0.1 localhost\n::1 localhost\n203.0.113.8 listed.test\n");
  site.write("~/resolv.conf", "nameserver 127.0.0.1\n");
  const certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2";
  const script = `
    ${certify} -subj /CN=Authority -keyout ../ca.key -out ../ca.pem -addext keyUsage=keyCertSign
    ${certify} -subj /CN=Site -keyout ../site.key -out ../site.pem -CA ../ca.pem -CAkey ../ca.key \\
      -addext basicConstraints=CA:FALSE -addext subjectAltName=${alternatives}
    ip link set lo up
    for address in ${Object.keys(NAMES).slice(2).join(" ")}; do ip address add $address dev lo; done
    mount --bind ../hosts /etc/hosts
    mount --bind ../resolv.conf /etc/resolv.conf
    exec python3 "$0"`;
  const servers = Bun.spawn([...UNSHARE, "sh", "-ec", script, join(import.meta.dir, "internet.py")], {
    cwd: site.workspace,
    env: { ...site.env, PATH },
    stdio: ["pipe", "pipe", "pipe"],
  });
  const { done } = await servers.stdout.getReader().read();
  if (done) throw new Error(`the servers did not start: ${await servers.stderr.text()}`);
  const asUser = IS_ROOT ? [] : ["--user", "--preserve-credentials"];
  const enter = ["nsenter", "--target", String(servers.pid), ...asUser, "--net", "--mount"];

  return {
    site,
    /** From now on all of a world's programs start in here, and trust the authority through the usual variables. */
    connect(w) {
      const spawn = w.spawn.bind(w);
      w.spawn = (argv, options = {}) =>
        spawn([...enter, "env", "-C", w.path(options.cwd ?? w.workspace), ...argv], options);
      const authority = w.write("~/company/ca.pem", site.read("~/ca.pem"));
      for (const name of [
        "SSL_CERT_FILE",
        "CURL_CA_BUNDLE",
        "NODE_EXTRA_CA_CERTS",
        "NPM_CONFIG_CAFILE",
        "GIT_SSL_CAINFO",
      ]) {
        w.env[name] = authority;
      }
      return w;
    },
    async stop() {
      servers.kill();
      await servers.exited;
      site.remove();
    },
  };
}
