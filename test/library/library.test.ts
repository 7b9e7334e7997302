import { expect, test } from "vitest";
import { search, UserError, verify } from "../../src/index.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

test("verify gives what the command prints, and stores a run that the command can show", async () => {
  await using repo = tempRepo(CART);
  const steps = [];
  const patch = repo.patch({ "src/cart.js": CART_FIX }).toString();
  const result = await verify({ directory: repo.root, env: repo.env, patch, onProgress: (step) => steps.push(step) });

  expect(result).toMatchObject({ verdict: "PASS", exit_code: 0, tests: { fixed: ["test/cart.test.js::rounds"] } });
  expect(steps).not.toEqual([]);
  const { exit_code: _, ...printed } = result;
  expect((await repo.cli("status", result.run_id, "--json")).json().attempts).toEqual([printed]);
});

test("a patch outside allowWrite is a verdict, and a bad request is a UserError", async () => {
  await using repo = tempRepo(CART);
  const here = { directory: repo.root, env: repo.env };
  repo.write({ "src/cart.js": CART_FIX });
  expect(await verify({ ...here, allowWrite: ["docs"] })).toMatchObject({ verdict: "REFUSED", exit_code: 4 });
  await expect(verify({ ...here, revision: "no-such-branch" })).rejects.toBeInstanceOf(UserError);
  await expect(verify({ ...here, require_fix: true })).rejects.toThrow("require_fix");
  await expect(search("total", { ...here, limit: 0 })).rejects.toThrow("limit");
  await expect(search(here)).rejects.toThrow("query");
});

test("an aborted verify rejects with the signal's reason", async () => {
  await using repo = tempRepo(CART);
  repo.write({ "src/cart.js": CART_FIX });
  const [stop, reason] = [new AbortController(), new Error("Enough.")];
  const options = { directory: repo.root, env: repo.env, signal: stop.signal, onProgress: () => stop.abort(reason) };
  await expect(verify(options)).rejects.toBe(reason);
});

test("search finds a symbol, within the paths that it is given", async () => {
  await using repo = tempRepo(CART);
  const { results } = await search("total percent off", { directory: repo.root, env: repo.env, paths: ["src"] });
  expect(results[0]).toMatchObject({ path: "src/cart.js", symbol: "total", start_line: 1 });
  expect(results.filter(({ path }) => !path.startsWith("src/"))).toEqual([]);
});
