import { EventSource } from "eventsource";
import { expect, test } from "vitest";
import { createTask } from "../../src/app/tasks/task.js";
import { CART, CART_FIX, CART_TESTS, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere } from "../support/server.js";

test("events of a run that another process drives come live, and Last-Event-ID gives only the later ones", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const { run_id } = (await repo.cli("do", "Round", ...repo.replay({ "src/cart.js": CART_FIX }), "--json")).json();
  const path = `/runs/${run_id}/events`;
  const headers = { authorization: `Bearer ${server.token}` };
  const source = new EventSource(server.url + path, { fetch: (url, init) => fetch(url, { ...init, headers }) });
  const seen = [];
  source.onmessage = ({ data }) => seen.push(JSON.parse(data));
  source.onerror = () => source.close();
  await expect.poll(() => seen.at(-1)?.data.to).toBe("AWAITING_APPROVAL");
  await repo.cli("reject", run_id);
  await expect.poll(() => source.readyState).toBe(EventSource.CLOSED);
  expect(seen).toEqual((await repo.cli("events", run_id, "--json")).json().events);

  const rest = await server.get(path, { "last-event-id": String(seen.length - 2) });
  expect(rest.body.match(/^id: .*/gm)).toEqual([`id: ${seen.length - 1}`, `id: ${seen.length}`]);
});

test("pages hold every run once, newest first", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const id = (await server.add(repo)).split("/").at(-1);
  const made = [];
  for (let count = 0; count < 4; count++) made.unshift((await createTask(server.app, { task: "Plan" })).run_id);
  const first = (await server.get(`/runs?limit=2&repository_id=${id}`)).body;
  const second = (await server.get(`/runs?limit=2&before=${first.next}`)).body;
  expect([...first.runs, ...second.runs]).toMatchObject(made.map((run_id) => ({ run_id, repository_id: id })));
  expect(second.next).toBe(null);
  for (const filter of ["status=failed&status=passed", "kind=verify"])
    expect((await server.get(`/runs?${filter}`)).body.runs).toEqual([]);
});

test("the table of tests shows base against patch, with the changes first and each failure's output", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo, { run: true });
  const added = `${CART_TESTS}test("rounds up", () => assert.equal(total(3, 50), 2));\n`;
  const patch = repo.patch({ "src/cart.js": CART_WRONG, "test/cart.test.js": added });
  const { run_id } = (
    await server.post(`${await server.add(repo)}/verify?wait=120`, { patch_base64: patch.toString("base64") })
  ).body;
  const { tests } = (await server.get(`/runs/${run_id}/tests`)).body;
  expect(tests.map(({ id, change, base, patch }) => [id.split("::")[1], change, base, patch])).toEqual([
    ["too much off", "broken", "passed", "failed"],
    ["rounds", "fixed", "failed", "passed"],
    ["rounds up", "fixed", "failed", "passed"],
    ["full price", "none", "passed", "passed"],
  ]);
  expect(tests[0].patch_message).toContain("RangeError");
  expect((await server.get(`/runs/${run_id}/diff`)).body).toBe((await repo.cli("diff", run_id)).stdout);
  expect((await server.get(`/runs/${run_id}/logs?attempt=2`)).body.code).toBe("no-attempt");
});

test("of a simultaneous approve and reject, exactly one wins", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const patch = repo.patch({ "src/cart.js": CART_FIX }).toString();
  const { run_id } = (await server.post(`${await server.add(repo)}/verify?wait=120`, { patch })).body;
  const replies = await Promise.all(["reject", "approve"].map((action) => server.post(`/runs/${run_id}/${action}`)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
});
