// What `verify` judges, and against what.
import { expect, test } from "vitest";
import { createVerification } from "../../src/app/proofs/verify.js";
import { inert } from "../../src/cli/terminal.js";
import { CART, CART_FIX, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

/** `topic` has committed a.txt, staged b.txt and left c.txt. `main` has since gained m.txt. */
function branched() {
  const repo = tempRepo(CART);
  const fork = repo.git("rev-parse", "HEAD");
  const main = repo.commit({ "m.txt": "m\n" });
  repo.git("checkout", "--quiet", "-b", "topic", fork);
  const topic = repo.commit({ "a.txt": "a\n" });
  repo.write({ "b.txt": "b\n", "c.txt": "c\n" });
  repo.git("add", "b.txt");
  return Object.assign(repo, { commits: { fork, main, topic } });
}

async function created(repo, request) {
  await using app = await repo.app();
  const { run } = await app.store.runs.get((await createVerification(app, request)).run_id);
  const { changed_files } = await app.store.blobs.getJson(run.spec.supplied_sha256);
  return { ...run.spec, files: changed_files.map((path) => path[0]).join("") };
}

test.each([
  [{}, "topic", "bc", []],
  [{ staged: true }, "topic", "b", []],
  [{ base: "main" }, "fork", "abc", ["branch-behind"]],
  [{ base: "main", staged: true }, "fork", "ab", ["branch-behind"]],
  [{ base: "main", merge: true }, "main", "abc", []],
  [{ revision: "main" }, "fork", "m", []],
  [{ revision: "main...HEAD" }, "fork", "a", ["branch-behind", "uncommitted-left-out"]],
  [{ revision: "main..HEAD" }, "main", "am", ["range-undoes-commits", "uncommitted-left-out"]],
  [{ revision: "main..topic", merge: true }, "main", "a", ["uncommitted-left-out"]],
])("%j is judged against %s, and changes %s", async (request, base, files, warnings) => {
  await using repo = branched();
  const before = repo.git("status", "--porcelain");
  const found = await created(repo, request);
  expect([found.base.commit, found.files, found.subject.warnings.map(({ code }) => code)]).toEqual([
    repo.commits[base],
    files,
    warnings,
  ]);
  expect(repo.git("status", "--porcelain")).toBe(before);
});

test.each([
  [{ merge: true }, "--merge needs a branch"],
  [{ base: "main", revision: "main..topic" }, "has its own base"],
  [{ base: "main", merge: true }, "conflicts in m.txt"],
])("%j is refused with its cause", async (request, message) => {
  await using repo = branched();
  repo.write({ "m.txt": "other\n" });
  await expect(created(repo, request)).rejects.toThrow(message);
});

test("a patch is named after what it changes, and settings that are not committed are said to be unused", async () => {
  await using repo = tempRepo(CART);
  const patch = repo.patch({ "src/cart.js": CART_FIX });
  repo.write({ "repopilot.yaml": "test: node --test\n" });
  expect(await created(repo, { patch })).toMatchObject({
    task: "Verify a patch to src/cart.js",
    subject: { warnings: [{ code: "config-not-committed" }] },
  });
});

test("several patches are ranked, and a failure carries its values and its place", async () => {
  await using repo = tempRepo(CART);
  const wrong = repo.save("wrong.diff", repo.patch({ "src/cart.js": CART_WRONG.replace("100 -", "101 -") }));
  const right = repo.save("right.diff", repo.patch({ "src/cart.js": CART_FIX }));
  const { exitCode, json } = await repo.cli(
    "verify",
    "--patch",
    wrong,
    "--patch",
    right,
    "--test",
    "node --test test/",
    "--json",
  );
  const [first, second] = json().results;

  expect([exitCode, first.task, first.verdict, second.verdict]).toEqual([0, `Verify ${right}`, "PASS", "FAIL"]);
  expect(first.judged).toMatch(/^a patch against HEAD \(\w{8}\)$/);
  expect(second.reasons[0]).toMatchObject({
    path: "test/cart.test.js",
    line: 5,
    message: expect.stringContaining("505 !== 500"),
  });
  expect(JSON.stringify(second.reasons)).not.toContain("/repopilot/");
});

test("no text from a test can be a command to a CI runner", () => {
  expect(inert("a::b\n  ::error::x\nb ##[group]y")).toBe("a::b\n  \\u003a:error::x\nb \\u0023#[group]y");
});
