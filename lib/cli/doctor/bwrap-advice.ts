import { quote } from "../../base/shell/quote.ts";

/** Advice for a bwrap that is installed but cannot start, followed by the commands that fix it. */
export function bwrapAdvice(bwrap: string, sysctl: (name: string) => string | undefined): [string, ...string[]] {
  if (sysctl("kernel.apparmor_restrict_unprivileged_userns") === "1") {
    const profile = `abi <abi/4.0>, profile bwrap ${JSON.stringify(bwrap)} flags=(unconfined) { userns, }`;
    return [
      "AppArmor keeps it from creating namespaces, as on Ubuntu 24.04. This allows it to, for all who run bwrap:",
      `echo ${quote(profile)} | sudo tee /etc/apparmor.d/bwrap`,
      "sudo apparmor_parser --replace /etc/apparmor.d/bwrap",
    ];
  }
  const switches = { "kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 10_000 };
  const off = Object.entries(switches).filter(([name]) => sysctl(name) === "0");
  if (off.length > 0) {
    return [
      "User namespaces are switched off. This switches them on until the next boot; /etc/sysctl.d makes it last:",
      ...off.map(([name, value]) => `sudo sysctl ${name}=${value}`),
    ];
  }
  return ["It needs user namespaces, which containers usually forbid. There, rely on Landlock, which needs no rights."];
}
