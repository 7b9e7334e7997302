import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rejectRun } from "../../src/app/runs/decisions.js";
import { applyRun, undoRun } from "../../src/app/runs/drive.js";
import { getDiff, listRuns } from "../../src/app/runs/runs.js";
import { auditPrivacy, planRemoval } from "../../src/app/storage/privacy.js";
import { pruneStore } from "../../src/app/storage/retention.js";
import { ENGINES, freshDatabase } from "../support/databases.js";
import { FIX, patchReply } from "../support/model.js";
import { CART, CART_BUG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { BREAKS, cartWithModel, objects, RUN, TIDIER_FIX } from "./support.js";

const TOKEN = `ghp_${"a1".repeat(18)}`;
const inDays = (days) => new Date(Date.now() + days * 24 * 3600 * 1000);

test("a secret in a task, a patch, a finding or a note is neither stored nor sent on", async () => {
  await using cart = await cartWithModel({
    patch: [patchReply(["src/cart.js", "too much off", TOKEN]), FIX, { status: 429 }],
    review: [objects(`Use ${TOKEN}.`)],
  });
  const run = await cart.start({ task: `Round it, with ${TOKEN}`, grants: RUN, reviewer: "model" });
  await cart.repo.cli("resume", "--note", `The key is ${TOKEN}`, "--now");

  expect(run.attempts[0].reasons).toMatchObject([{ code: "secret-in-patch" }]);
  expect(cart.asked.patch.at(-1)).toContain("The key is [redacted GitHub token]");
  expect(JSON.stringify(cart.asked)).not.toContain(TOKEN);
  expect((await auditPrivacy(cart.app)).secrets).toEqual([]);
});

test("the audit finds a secret in uncommitted changes, which are stored as they are, and does not print it", async () => {
  await using cart = await cartWithModel();
  cart.repo.write({ "notes.txt": TOKEN });
  await cart.start({ includeUncommitted: true });
  const audit = await cart.repo.cli("privacy", "audit", "--json");
  expect(audit.json()).toMatchObject({ rows: { runs: 1 }, files: [{ private: true }, {}, {}] });
  expect(audit.json().secrets).toContainEqual({ place: expect.stringMatching(/^blob /), kinds: ["GitHub token"] });
  expect(audit.stdout).not.toContain(TOKEN);
});

describe.for(ENGINES)("on %s", (engine) => {
  test("retention drops old finished runs with their blobs, and keeps what waits and what undo needs", async (context) => {
    const env = { REPOPILOT_DATABASE_URL: await freshDatabase(context, engine), REPOPILOT_KEEP_RUNS: "1" };
    await using cart = await cartWithModel({ patch: [FIX, BREAKS, TIDIER_FIX] }, CART, env);
    const { app, repo } = cart;
    const [applied, rejected, waiting] = [await cart.start({ grants: RUN }), await cart.start(), await cart.start()];
    await rejectRun(app, rejected.run_id);
    const plan = await cart.start({ agent: "none" });
    await applyRun(app, applied.run_id);
    const ids = async () => (await listRuns(app, { limit: 9 })).map(({ run_id }) => run_id);

    await pruneStore(app, inDays(6));
    expect(await ids()).toHaveLength(4);
    await pruneStore(app, inDays(8));
    expect(await ids()).toEqual([plan.run_id, waiting.run_id, applied.run_id]);
    expect(await app.store.blobs.find(rejected.attempts[0].patch_sha256)).toBeUndefined();
    expect((await auditPrivacy(app)).rows).toMatchObject({ runs: 3, attempts: 2 });

    expect(String((await getDiff(app, waiting.run_id)).diff)).toContain("more than all off");
    await undoRun(app, applied.run_id);
    expect(repo.read("src/cart.js")).toBe(CART_BUG);
  });
});

test("uninstall wants a yes, then removes the home folder and leaves the checkout", async () => {
  await using repo = tempRepo(CART);
  // Its own home: the usual one links to the environments that all tests share.
  const home = join(repo.scratch, "own-home");
  repo.env.REPOPILOT_HOME = home;
  await repo.cli("do", "Round it");
  expect((await repo.cli("uninstall")).exitCode).toBe(64);
  expect(readdirSync(home)).toContain("repopilot.db");

  expect((await repo.cli("uninstall", "--yes")).exitCode).toBe(0);
  expect(existsSync(home)).toBe(false);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("uninstall takes no folder from a home that has other uses, and nothing while a run is driven", async () => {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  for (const name of ["models", "photos"]) mkdirSync(join(repo.home, name));
  const { remove, keep } = await planRemoval(app);
  expect(remove.filter((path) => !path.includes("repopilot.db"))).toEqual([]);
  expect(keep).toEqual([expect.stringContaining("photos")]);

  await using _driven = await app.store.leases.acquire("run 1234");
  await expect(planRemoval(app)).rejects.toMatchObject({ code: "run-busy" });
});
