import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { all, cages, refused } from "./matrix.ts";

for (const cage of cages()) {
  describe.skipIf(cage.skip)(cage.name, () => {
    test("reads nothing outside its grants, directly or through a link", async () => {
      const w = cage.enter();
      const secret = w.write("~/private/key", "secret");
      w.write("src/own", "own");
      symlinkSync(secret, w.path("src/link"));
      const attempts = {
        file: ["read", secret],
        pool: ["readInPool", secret],
        link: ["read", "src/link"],
        dots: ["read", "../private/key"],
        root: ["read", `/proc/self/root${secret}`],
        child: ["shell", `cat ${secret} && echo done | tail -c0`],
      };
      const usual = { workspace: ["read", "src/own"], system: ["read", "/etc/passwd"] };
      expect(await w.attempt({ ...attempts, ...usual, shadow: ["read", "/etc/shadow"] })).toEqual({
        ...all(attempts, refused),
        ...all(usual, "done"),
        shadow: refused,
      });
      expect(await w.attempt(attempts, { read: ["~/private"] })).toEqual({ ...all(attempts, "done"), child: "secret" });
    });

    test("changes nothing outside its grants, directly or through a link or a rename", async () => {
      const w = cage.enter();
      const names = ["write", "pool", "link", "truncate", "open", "remove", "move", "hard"];
      for (const name of names) w.write(`~/out/${name}`, "kept");
      w.write("src/own", "own");
      symlinkSync(w.path("~/out/link"), w.path("src/link"));
      const at = (name) => w.path(`~/out/${name}`);
      const attempts = {
        write: ["write", at("write")],
        pool: ["writeInPool", at("pool")],
        link: ["write", "src/link"],
        openTruncating: ["openTruncating", at("open")],
        truncate: ["truncate", at("truncate")],
        remove: ["remove", at("remove")],
        create: ["write", at("new")],
        mkdir: ["mkdir", at("folder")],
        rename: ["rename", at("move"), at("moved")],
        hardLink: ["link", at("hard"), at("linked")],
      };
      const crossing = {
        linkIn: ["link", at("hard"), "src/hard"],
        moveIn: ["rename", at("move"), "src/moved"],
        moveOut: ["rename", "src/own", at("own")],
        home: ["write", w.path("~/.bashrc")],
        tmp: ["write", join(w.root, "beside")],
      };
      const results = await w.attempt({ ...attempts, ...crossing }, { workspace: "write", read: ["~/out"] });
      expect(results).toEqual(all({ ...attempts, ...crossing }, refused));
      expect(readdirSync(w.path("~/out")).map((name) => w.read(at(name)))).toEqual(names.map(() => "kept"));

      // Before ABI 3, Landlock cannot tell where a file is emptied, so seccomp has to refuse these everywhere.
      const stricter =
        cage.abi < 3 ? { openTruncating: refused, ...(cage.supervised ? {} : { truncate: refused }) } : {};
      expect(await w.attempt(attempts, { write: ["~/out"] })).toEqual({ ...all(attempts, "done"), ...stricter });
    });

    test("has the workspace writable by default only if it is a command", async () => {
      const w = cage.enter();
      w.write("src/file", "");
      const attempts = { write: ["write", "src/file"] };
      const written = cage.rewrites ? "done" : refused;
      expect(await w.attempt(attempts)).toEqual({ write: cage.kind === "command" ? written : refused });
      expect(await w.attempt(attempts, { workspace: "read" })).toEqual({ write: refused });
      expect(await w.attempt(attempts, { workspace: "read", write: ["src"] })).toEqual({ write: written });
    });

    test("changes no mode, owner or time of what it may only read", async () => {
      const w = cage.enter();
      const [inside, outside] = [w.write("src/file", ""), w.write("~/out/file", "")];
      const attempts = {
        chmod: ["chmod", inside],
        fchmod: ["fchmod", inside],
        chown: ["chown", inside],
        utimes: ["utimes", inside],
      };
      const everywhere = { ...attempts, outside: ["chmod", outside] };
      expect(await w.attempt(everywhere, { workspace: "read" })).toEqual(all(everywhere, refused));
      expect(statSync(inside).mode).toBe(statSync(outside).mode);

      const privileged = { giveAway: ["chown", inside, 54321], setuid: ["chmod", inside, 0o4755] };
      const results = await w.attempt({ ...everywhere, ...privileged }, { workspace: "write" });
      const allowed = cage.supervised ? "done" : refused;
      const giveAway = cage.isRoot ? allowed : refused;
      expect(results).toEqual({ ...all(attempts, allowed), giveAway, setuid: refused, outside: refused });
      expect(w.answer.runs[0].sandbox).toMatchObject({ gaps: [], supervised: cage.supervised });

      const before = statSync(outside);
      const readable = {
        chmod: ["chmod", outside],
        fchmod: ["fchmod", outside],
        touch: ["shell", `touch ${outside} ${outside}`],
        device: ["chmod", "/dev/full", 0o666],
      };
      expect(await w.attempt(readable, { workspace: "write", read: ["~/out"] })).toEqual(all(readable, refused));
      expect(statSync(outside)).toMatchObject({ mode: before.mode, mtimeMs: before.mtimeMs });
      expect(await w.attempt({ chmod: readable.chmod }, { write: ["~/out"] })).toEqual({ chmod: allowed });
    });

    test("does ordinary file work inside its grants", async () => {
      const w = cage.enter();
      mkdirSync(w.path("src"));
      const work = (folder) => ({
        [`${folder} mkdir`]: ["mkdir", `${folder}/a/b`],
        [`${folder} write`]: ["write", `${folder}/a/one`],
        [`${folder} overwrite`]: ["write", `${folder}/a/one`],
        [`${folder} rename`]: ["rename", `${folder}/a/one`, `${folder}/a/two`],
        [`${folder} link`]: ["link", `${folder}/a/two`, `${folder}/a/three`],
        [`${folder} symlink`]: ["symlink", "two", `${folder}/a/four`],
        [`${folder} chmod`]: ["chmod", `${folder}/a/four`, 0o755],
        [`${folder} remove`]: ["remove", `${folder}/a/three`],
      });
      const inWorkspace = { ...work("src"), ...work("."), ...work(".claude/data") };
      const attempts = { ...inWorkspace, ...work("$TMPDIR"), ...work(w.path("~/made")), null: ["write", "/dev/null"] };
      const moved = ["shell", "mv src/a/two src/a/b/ && cat src/a/b/two"];
      const results = await w.attempt({ ...attempts, moved }, { workspace: "write", write: ["~/made"] });
      const needsSupervisor = (name) => name in inWorkspace || name.endsWith("chmod");
      const expected = Object.keys(attempts).map((name) => [
        name,
        !cage.supervised && needsSupervisor(name) ? refused : "done",
      ]);
      expect(results).toEqual({ ...Object.fromEntries(expected), moved: cage.supervised ? "written" : refused });
    });

    test("gets neither the user file nor the state folder, whatever it is granted", async () => {
      const w = cage.enter();
      w.repoHooks({});
      await w.trust();
      w.write("~/.config/hookcage/rules.txt", "");
      const approvals = join(w.state, "trust", readdirSync(join(w.state, "trust"))[0]);
      const attempts = {
        readUserFile: ["read", w.userFile],
        writeUserFile: ["write", w.userFile],
        removeUserFile: ["remove", w.userFile],
        moveItsFolder: ["rename", w.path("~/.config/hookcage"), w.path("~/.config/moved")],
        moveItsParent: ["rename", w.path("~/.config"), w.path("~/moved")],
        listApprovals: ["list", approvals],
        addApproval: ["write", join(approvals, "forged.json")],
        readLog: ["read", join(w.state, "audit.jsonl")],
        moveState: ["rename", w.path("~/.local/state"), w.path("~/.local/moved")],
      };
      const beside = { beside: ["write", w.path("~/.config/hookcage/rules.txt")], own: ["write", "$TMPDIR/file"] };
      const grants = { workspace: "full", read: ["/", w.userFile], write: ["~", w.userFile, w.state, approvals] };
      expect(await w.attempt({ ...attempts, ...beside }, grants)).toEqual({
        ...all(attempts, refused),
        ...all(beside, "done"),
        ...(cage.rewrites ? {} : { beside: refused }),
      });
    });

    test("gets no workspace that is the home folder", async () => {
      const w = cage.enter({ workspace: "home" });
      const attempts = { read: ["read", w.write("~/notes/a", "")], write: ["write", w.path("~/notes/a")] };
      expect(await w.attempt(attempts, { workspace: "full" })).toEqual(all(attempts, refused));
      expect(w.answer.runs[0].sandbox.workspace).toBe("none");
      const granted = { read: "done", write: cage.rewrites ? "done" : refused };
      expect(await w.attempt(attempts, { write: ["~/notes"] })).toEqual(granted);
    });
  });
}
