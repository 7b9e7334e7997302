// Through the product: the project's own tests and set-up look around, and the verdict says what they found.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import which from "which";
import { packagePath } from "../../src/core/package.js";
import { defaultSandbox, openSandbox } from "../../src/sandbox/sandboxes.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const testFile = (body) => `import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { test } from "node:test";
${body}
`;

/** A home with a decoy in it, and a decoy variable. */
function plantDecoys(repo) {
  const home = join(repo.scratch, "user");
  mkdirSync(home);
  writeFileSync(join(home, "decoy"), "private");
  Object.assign(repo.env, { HOME: home, DECOY: "private" });
  return join(home, "decoy");
}

test("tests cannot read decoys or our store, write to the checkout, or reach a listener on the host", async () => {
  const connections = [];
  const listener = createServer((socket) => connections.push(socket.destroy())).listen(0, "127.0.0.1");
  await once(listener.unref(), "listening");
  await using repo = tempRepo({ ...CART, ".gitignore": ".env\n" });
  const hidden = [plantDecoys(repo), join(repo.root, ".env"), ".env", join(repo.home, "repopilot.db")];
  repo.commit({
    ".env": "KEY=private",
    "test/look.test.js": testFile(`
      test("files", () => { for (const path of ${JSON.stringify(hidden)}) assert.throws(() => fs.readFileSync(path)); });
      test("variables", () => assert.equal(process.env.DECOY ?? process.env.REPOPILOT_HOME, undefined));
      test("checkout", () => assert.throws(() => fs.writeFileSync(${JSON.stringify(join(repo.root, "new"))}, "")));
      test("own copy", () => fs.writeFileSync("new", ""));
      test("listener", () => assert.rejects(once(net.connect(${listener.address().port}, "127.0.0.1"), "connect")));`),
  });
  repo.write({ "src/cart.js": CART_FIX });

  const { json } = await repo.cli("verify", "--json");

  expect(json()).toMatchObject({ verdict: "PASS", tests: { pre_existing: [], passed_count: 8 } });
  expect([connections, existsSync(join(repo.root, "new"))]).toEqual([[], false]);
  listener.close();
});

test("set-up sees neither the home folder nor the user's variables", async () => {
  await using repo = tempRepo(CART);
  const look = `echo "saw [$DECOY] [$(cat ${plantDecoys(repo)} ~/decoy ${repo.root}/package.json 2>/dev/null)]"; exit 1`;
  repo.commit({ "repopilot.yaml": JSON.stringify({ setup: look }) });
  const { verdict, reasons } = await repo.verify({ "src/cart.js": CART_FIX });
  expect(verdict).toBe("INCONCLUSIVE");
  expect(reasons[0].message).toContain("saw [] []");
});

test("a patch that runs out of memory is INCONCLUSIVE, and not FAIL", async () => {
  await using repo = tempRepo({ ...CART, "repopilot.yaml": "limits:\n  memory_mb: 250\n" });
  const hungry = `${CART_FIX}const held = Buffer.alloc(400e6, 1);\nsetInterval(() => held, 1000);\n`;
  const { verdict, reasons } = await repo.verify({ "src/cart.js": hungry });
  expect([verdict, reasons[0].code]).toEqual(["INCONCLUSIVE", "memory-limit"]);
});

describe.runIf(process.platform === "linux")("a sandbox that cannot run", () => {
  /** With only git, rm and these scripts on PATH. */
  async function verifyWith(scripts, ...flags) {
    await using repo = tempRepo(CART);
    const bin = join(repo.scratch, "bin");
    mkdirSync(bin);
    for (const name of ["git", "rm"]) symlinkSync(which.sync(name), join(bin, name));
    for (const [name, text] of Object.entries(scripts)) writeFileSync(join(bin, name), text, { mode: 0o755 });
    repo.write({ "src/cart.js": CART_FIX });
    repo.env.PATH = bin;
    const { exitCode, stdout, stderr } = await repo.cli("verify", ...flags);
    expect([exitCode, stdout]).toEqual([64, ""]);
    expect(stderr.trim().split("\n")).toHaveLength(2);
    return stderr;
  }

  test.for([
    ["bubblewrap", /bubblewrap is not installed[\s\S]*apt-get install bubblewrap/],
    ["docker", /Docker is not installed/],
    ["seatbelt", /seatbelt is part of macOS/],
  ])("a missing %s is named, and nothing else is tried", async ([name, message]) => {
    expect(await verifyWith({}, "--sandbox", name)).toMatch(message);
  });

  test("Ubuntu's AppArmor refusal points at a page that holds the profile", async () => {
    const bwrap = "#!/bin/sh\necho 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1";
    const manual = packagePath("docs/sandboxes.md");
    expect(await verifyWith({ bwrap })).toContain(`Ubuntu 24.04. ${manual} has the profile`);
    expect(readFileSync(manual, "utf8")).toMatch(/profile bwrap \/usr\/bin\/bwrap [^}]*userns,/);
  });
});

test("each platform has its own default, and no name means none", async () => {
  expect(["linux", "darwin"].map((platform) => defaultSandbox(platform))).toEqual(["bubblewrap", "seatbelt"]);
  expect(() => defaultSandbox("win32")).toThrow("no default sandbox");
  await expect(openSandbox("none")).rejects.toMatchObject({
    code: "unknown-sandbox",
    hint: expect.stringContaining("docker, seatbelt"),
  });
});
