// Which hosts a list opens, and how addresses are spelt.
import { describe, expect, test } from "bun:test";
import { AF_INET, AF_INET6, AF_UNIX } from "../../../../lib/base/system/kernel.ts";
import {
  bytesOfAddress,
  formatAddress,
  readSocketAddress,
  writeSocketAddress,
} from "../../../../lib/core/sandbox/network/addresses.ts";
import { formatEndpoint, isPrivateAddress, listOpens, skipsProxy } from "../../../../lib/core/sandbox/network/hosts.ts";

describe("listOpens", () => {
  test.each([
    ["example.com", ["example.com"], ["a.example.com", "notexample.com", "example.com.test", "example", ""]],
    ["Example.COM.", ["example.com"], ["example.org"]],
    ["*.example.com", ["a.example.com", "b.a.example.com"], ["example.com", "notexample.com"]],
    ["203.0.113.7", ["203.0.113.7"], ["203.0.113.70", "203.0.113.8", "2001:db8::7"]],
    ["[2001:DB8:0::7]", ["2001:db8::7"], ["2001:db8::8", "203.0.113.7"]],
    ["localhost", ["localhost", "127.0.0.1", "::1"], ["127.0.0.2", "10.0.0.1", "localhost.example.com"]],
  ])("%s opens %j and not %j", (entry, open, closed) => {
    expect([...open, ...closed].filter((host) => listOpens([entry], host, 443))).toEqual(open);
  });

  test.each([
    ["example.com:8080", "example.com"],
    ["*.example.com:8080", "a.example.com"],
    ["127.0.0.1:8080", "127.0.0.1"],
    ["[::1]:8080", "::1"],
    ["localhost:8080", "::1"],
  ])("%s opens one port of %s", (entry, host) => {
    expect([0, 80, 808, 8080].filter((port) => listOpens([entry], host, port))).toEqual([8080]);
    expect(listOpens([entry], host)).toBe(true);
  });

  test("a port belongs to its own entry", () => {
    const list = ["a.test:80", "b.test:443"];
    expect([listOpens(list, "a.test", 80), listOpens(list, "a.test", 443)]).toEqual([true, false]);
  });

  test("a wildcard opens no address, and an empty list nothing", () => {
    expect([listOpens(["*.0.113.7"], "203.0.113.7"), listOpens([], "example.com")]).toEqual([false, false]);
  });
});

describe("isPrivateAddress", () => {
  test.each([
    ["0.0.0.0", "1.0.0.0"],
    ["10.255.255.255", "11.0.0.0"],
    ["100.64.0.0", "100.63.255.255"],
    ["100.127.255.255", "100.128.0.0"],
    ["127.255.255.255", "128.0.0.0"],
    ["169.254.0.1", "169.255.0.1"],
    ["172.16.0.0", "172.15.255.255"],
    ["172.31.255.255", "172.32.0.0"],
    ["192.168.0.1", "192.169.0.1"],
    ["224.0.0.1", "223.255.255.255"],
    ["255.255.255.255", "203.0.113.7"],
    ...["::", "::1", "fc00::1", "fd00::7", "fe80::1", "fec0::1", "ff02::1"].map((inside) => [inside, "2001:db8::7"]),
    // NAT64 translates these into 10.0.0.7 and 203.0.113.7.
    ["64:ff9b:1::a00:7", "64:ff9b::cb00:7107"],
  ])("%s is private and %s is not", (inside, outside) => {
    expect([inside, outside].map(isPrivateAddress)).toEqual([true, false]);
  });
});

describe("skipsProxy", () => {
  test.each([
    ["example.com", "a.example.com", "notexample.com"],
    [".example.com", "example.com", "example.org"],
    ["*.example.com", "a.example.com", "example.org"],
    ["a.test, B.test c.test", "b.test", "d.test"],
    ["a.test:443,b.test:80", "a.test", "b.test"],
    ["a.test,,", "a.test", "b.test"],
    ["10.0.0.0/8", "10.1.2.3", "11.1.2.3"],
    ["::1", "::1", "::2"],
    ["fd00::/8", "fd00::7", "2001:db8::7"],
    ["localhost", "127.0.0.1", "203.0.113.7"],
    ["10.0.0.0/99,10.0.0.0/x,10.0.0.0/,a.test", "a.test", "203.0.113.7"],
  ])("%s exempts %s and not %s", (noProxy, exempt, other) => {
    expect([exempt, other].map((host) => skipsProxy(noProxy, { host, port: 443 }))).toEqual([true, false]);
  });

  test("* exempts all, and nothing none", () => {
    expect(["*", ""].map((noProxy) => skipsProxy(noProxy, { host: "a.test", port: 80 }))).toEqual([true, false]);
  });
});

test.each([
  ["example.com", "example.com:80"],
  ["203.0.113.7", "203.0.113.7:80"],
  ["2001:db8::7", "[2001:db8::7]:80"],
])("%s is spelt as an entry that opens it", (host, entry) => {
  expect(formatEndpoint({ host, port: 80 })).toBe(entry);
  expect(listOpens([entry], host, 80)).toBe(true);
});

describe("addresses", () => {
  test.each([
    ["203.0.113.7", "cb007107", "203.0.113.7"],
    ["2001:0DB8:0:0:0:0:0:7", "20010db8000000000000000000000007", "2001:db8::7"],
    ["2001:db8::", "20010db8000000000000000000000000", "2001:db8::"],
    ["2001:db8:1:2:3:4:5:6", "20010db8000100020003000400050006", "2001:db8:1:2:3:4:5:6"],
    ["::", "00000000000000000000000000000000", "::"],
    ["fe80::1%lo", "fe800000000000000000000000000001", "fe80::1"],
    ["::ffff:127.0.0.1", "00000000000000000000ffff7f000001", "127.0.0.1"],
  ])("%s is %s, usually spelt %s", (address, hex, usual) => {
    expect(bytesOfAddress(address).toString("hex")).toBe(hex);
    expect(formatAddress(Buffer.from(hex, "hex"))).toBe(usual);
  });

  test.each([
    ["203.0.113.7", AF_INET, "0200 1f90 cb007107 0000000000000000"],
    ["203.0.113.7", AF_INET6, "0a00 1f90 00000000 00000000000000000000ffffcb007107 00000000"],
    ["2001:db8::7", AF_INET6, "0a00 1f90 00000000 20010db8000000000000000000000007 00000000"],
  ])("%s in family %d is laid out as the kernel does", (host, family, layout) => {
    const bytes = Buffer.from(layout.replaceAll(" ", ""), "hex");
    expect(writeSocketAddress({ host, port: 8080 }, family)).toEqual(bytes);
    expect(readSocketAddress(bytes)).toEqual({ host, port: 8080 });
  });

  test("a short address, or one of another family, is not read", () => {
    const [four, six] = [AF_INET, AF_INET6].map((family) => writeSocketAddress({ host: "10.0.0.7", port: 1 }, family));
    const unix = Buffer.from(Uint16Array.of(AF_UNIX, ...Array(13).fill(0)).buffer);
    for (const bytes of [Buffer.alloc(0), four.subarray(0, 15), six.subarray(0, 23), unix]) {
      expect(readSocketAddress(bytes)).toBeUndefined();
    }
    expect(readSocketAddress(six.subarray(0, 24))).toEqual({ host: "10.0.0.7", port: 1 });
  });
});
