import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { realpathSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import which from "which";
import { allowedCpus } from "../../src/sandbox/bubblewrap/namespace.js";
import { needs } from "../support/needs.js";
import { commandContract, contract, isolationContract } from "./support/contract.js";
import { AS_NOBODY, IS_ROOT, NOBODY, openSharedFolder, processList } from "./support/shared-folder.js";

const shared = openSharedFolder();
afterAll(() => shared.close());

describe.runIf(process.platform === "linux")("bubblewrap", () => {
  const own = { name: "bubblewrap", env: { PATH: process.env.PATH } };
  const run = (command) => shared.drive(own, command);
  const withBwrap = (script) => ({ name: "bubblewrap", env: { PATH: shared.folder({ bwrap: script }) } });

  describe(IS_ROOT ? "as root" : "as this user", () => {
    contract(shared, own);
  });

  describe.runIf(IS_ROOT)("as an ordinary user", () => {
    contract(shared, { name: "bubblewrap", launcher: AS_NOBODY, owner: NOBODY });
  });

  describe("in Debian's oldest version", () => {
    const old = process.env.TEST_OLD_BUBBLEWRAP;
    beforeEach((context) => needs(context, old, "an old bubblewrap in TEST_OLD_BUBBLEWRAP"));
    for (const part of [commandContract, isolationContract]) {
      part(shared, { name: "bubblewrap", env: { PATH: `${old}:/usr/bin:/bin` } });
    }
  });

  test("a version whose help lacks an option is not given it", async () => {
    const real = which.sync("bwrap");
    const older = withBwrap(`#!/bin/sh
      [ "$1" = --help ] && { ${real} --help | /bin/grep -v -e --size -e --disable-userns; exit; }
      exec ${real} "$@"`);
    const argv = ["sh", "-c", "cat /proc/sys/user/max_user_namespaces; grep ' /tmp ' /proc/mounts"];
    const limits = { memory_mb: 50 };
    expect((await run({ argv, limits })).output).toMatch(/size=102400k/);
    const exit = await shared.drive(older, { argv, limits });
    expect(exit.code).toBe(0);
    expect(exit.output).not.toMatch(/size=102400k/);
  });

  test("a process that left its session has ended by the time that the command returns", async () => {
    const stray = `sleep ${randomInt(1e6, 1e9)}`;
    await run({ argv: ["sh", "-c", `(setsid ${stray} >/dev/null 2>&1 &); sleep 0.2`] });
    expect(processList()).not.toContain(stray);
  });

  test("a command that is ended as it starts leaves nothing", async () => {
    const stray = `sleep ${randomInt(1e6, 1e9)}`;
    for (const seconds of [0.001, 0.005, 0.01, 0.02]) {
      expect((await run({ argv: stray.split(" "), limits: { seconds } })).limit).toBe("time");
    }
    expect(processList()).not.toContain(stray);
  });

  test("a command that stops or kills every other process neither hangs the session nor ends it", async () => {
    const steps = ["kill -9 -1; kill -9 1", "echo alive", "kill -STOP -1"].map((line) => ({
      argv: ["sh", "-c", line],
    }));
    const { exits } = await run({ steps, limits: { seconds: 2 } });
    expect(exits).toMatchObject([{ code: 137 }, { code: 0, output: "alive\n" }, { limit: "time" }]);
  });

  test("the host's loopback is there only with the network", async () => {
    const argv = ["node", "-e", 'require("net").connect(process.env.HOST_PORT, "127.0.0.1").resume()'];
    expect((await run({ argv, network: true })).code).toBe(0);
    expect((await run({ argv })).output).toContain("ECONNREFUSED");
  });

  test("files in /tmp count as memory", async () => {
    const argv = ["sh", "-c", "head -c 60000000 /dev/zero >/tmp/large; sleep 99999"];
    expect((await run({ argv, limits: { memory_mb: 40 } })).limit).toBe("memory");
  });

  test("memory that forked processes share counts once", async () => {
    const script = 'large=$(head -c 10000000 /dev/zero | tr "\\0" x); for n in $(seq 20); do (sleep 1; :) & done; wait';
    expect(await run({ argv: ["sh", "-c", script], limits: { memory_mb: 100 } })).toMatchObject({ code: 0 });
  });

  test("a command is held to its CPUs, and to the CPU time that they give", async () => {
    expect((await run({ argv: ["nproc"], limits: { cpus: 1 } })).output).toBe("1\n");
    expect((await run({ argv: ["nproc"], limits: { cpus: 4096 } })).output).toBe(`${availableParallelism()}\n`);
    const exit = await run({ argv: ["sh", "-c", "while :; do :; done"], limits: { seconds: 1e6, cpus: 3e-7 } });
    expect(exit.limit).toBe("time");
    expect(allowedCpus("Cpus_allowed_list:\t0-2,8,10-11\n")).toEqual([0, 1, 2, 8, 10, 11]);
  });

  test("600 MB of output leave our memory under 300 MB", async () => {
    const exit = await run({ argv: ["sh", "-c", "yes | head -c 600000000; echo last"] });
    expect(exit).toMatchObject({ code: 0, stdoutBytes: 600_000_005 });
    expect(exit.output).toMatch(/bytes of output left out[\s\S]*last\n$/);
    expect(exit.peakMb).toBeLessThan(300);
  });

  const asked = (program, ...args) => execFileSync(program, args).toString().trim();
  const reservers = {
    node: () => [
      shared.nodePrefix,
      "node -e 'new WebAssembly.Memory({ initial: 1, maximum: 65536 }); console.log(42)'",
    ],
    go: () => [asked("go", "env", "GOROOT"), "echo 'package p; const n=42' | gofmt"],
    rustc: () => [asked("rustc", "--print", "sysroot"), "echo 'fn main() { print!(\"42\") }' | rustc - && ./rust_out"],
    java: () => [
      dirname(dirname(realpathSync(which.sync("java")))),
      "echo 'class A { public static void main(String[] a) { System.out.print(42); } }' >A.java && java A.java",
    ],
  };
  test.for(Object.keys(reservers))(
    "%s, which reserves far more than it uses, runs in 400 MB",
    async (name, context) => {
      needs(context, which.sync(name, { nothrow: true }), name);
      const [prefix, script] = reservers[name]();
      const toolchain = { paths: [prefix], bin: [join(prefix, "bin")] };
      const exit = await run({ argv: ["sh", "-c", script], toolchain, limits: { memory_mb: 400 } });
      expect(exit).toMatchObject({ code: 0, output: expect.stringContaining("42") });
    },
  );

  test("a toolchain installed in the home folder does not bring the home folder with it", async () => {
    const home = shared.folder({ "bin/tool": "#!/bin/sh\necho tool", ".local/share/keys": "", notes: "" });
    const toolchain = { paths: [home, join(home, ".local")], bin: [join(home, "bin")] };
    const exit = await shared.drive(
      { ...own, env: { ...own.env, HOME: home } },
      { argv: ["sh", "-c", `tool; ls -A ${home}`], toolchain },
    );
    expect(exit.output).toBe("tool\nbin\n");
  });

  test("a NUL in a variable is refused", async () => {
    const { error } = await run({ argv: ["true"], env: { NAME: "a\0--share-net" } });
    expect(error).toMatchObject({ code: "bad-command", message: expect.stringContaining('"NAME"') });
  });
});
