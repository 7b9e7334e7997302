import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { sql } from "kysely";
import Libsql from "libsql";
import { describe, expect, test } from "vitest";
import { openApp } from "../../src/app/app.js";
import { parseLocation } from "../../src/store/location.js";
import { Store } from "../../src/store/store.js";
import { ENGINES, freshDatabase, postgresServer } from "../support/databases.js";
import { freePort, query } from "../support/postgres-server.js";
import { change, freshStore, SPEC, startProcess } from "./support.js";

const refusal = (location) =>
  Store.open(location).then(
    () => expect.unreachable(),
    (error) => error.notice,
  );
const NEWER = `const store = await Store.open(location);
  await store.db.insertInto("migrations").values({ number: 1000 }).execute();`;

describe("a store's address", () => {
  test.for([
    ["postgresql+psycopg://ada:s3cret@db:5432/team", "postgresql://ada@db:5432/team"],
    [" POSTGRES://ada:s3cret@db/team?sslmode=disable\r\n", "postgresql://ada@db/team"],
    ["postgresql://db/team?password=s3cret", "postgresql://db/team"],
    ["postgresql://ada:s3@cret@db/team", "postgresql://ada@db/team"],
    ["postgresql://ada:s3cret@/team?host=/run/postgresql", "postgresql://ada@localhost/team"],
  ])("%j is shown as %s", ([text, shown]) => {
    expect(parseLocation(text)).toMatchObject({
      engine: "postgres",
      shown,
      url: expect.stringMatching(/^postgresql:\/\//),
    });
  });

  test.for([
    "mysql://ada:s3cret@db/team",
    "postgres:/ada:s3cret@db/team",
    '"postgres://ada:s3cret@db/team"',
    "ada:s3cret@db/team",
    "host=db password=s3cret",
    "postgres://ada:s3cret#1@db/team",
    "postgres://ada:12/s3cret@db/team",
    "postgres://ada:12?s3cret@db/team",
    "",
  ])("%j is refused, and not repeated", async (text) => {
    const notice = await refusal(text);
    expect(notice.message).toContain("neither a file nor a PostgreSQL URL");
    expect(JSON.stringify(notice)).not.toContain("s3cret");
  });
});

describe.for(ENGINES)("on %s", (engine) => {
  test("processes that start together migrate once", async (context) => {
    const location = await freshDatabase(context, engine);
    const body = `console.log("ready");
      for await (const _ of process.stdin);
      const store = await Store.open(location);
      if (store.engine === "postgres") await store.queue();
      await store.runs.create(SPEC);
      await store[Symbol.asyncDispose]();`;
    const starters = Array.from({ length: 5 }, () => startProcess(context, location, body));
    await expect.poll(() => starters.every(({ lines }) => lines.length > 0)).toBe(true);
    for (const { child } of starters) child.stdin.end();

    expect(await Promise.all(starters.map(({ exitCode }) => exitCode))).toEqual([0, 0, 0, 0, 0]);
    await using store = await Store.open(location);
    expect(await store.runs.list({ limit: 10 })).toHaveLength(5);
  });

  test("an older store is brought up to date, and keeps its runs", async (context) => {
    const { store, location } = await freshStore(context, engine);
    const { run } = await store.runs.create(SPEC);
    const tables = (await store.db.introspection.getTables()).map(({ name }) => name);
    const first = ["migrations", "runs", "attempts", "events", "calls", "leases", "blobs", "notes"];
    for (const name of tables) if (!first.includes(name)) await store.db.schema.dropTable(name).execute();
    await store.db.deleteFrom("migrations").where("number", ">", 1).execute();

    await using upgraded = await Store.open(location);

    expect((await upgraded.db.introspection.getTables()).map(({ name }) => name)).toEqual(tables);
    expect((await upgraded.runs.getChecked(run.id)).run).toEqual(run);
  });
});

describe("an embedded store", () => {
  test("with a cut-off apply whose journal is lost says so, and still serves", async (context) => {
    const { store, location } = await freshStore(context, "sqlite");
    await store.runs.update(await store.runs.create(SPEC), change({ state: "APPLYING", journal_sha256: "lost" }));
    const told = [];
    const env = { REPOPILOT_HOME: dirname(location) };
    await using _app = await openApp({ folder: ".", env, progress: (line) => told.push(line) });
    expect(told).toEqual([expect.stringContaining("its journal is damaged")]);
  });

  test("is private to its owner, and loads no PostgreSQL client", async (context) => {
    const file = `${await freshDatabase(context, "sqlite")} 100% ?#é/store.db`;
    const body = `await Store.open(location);
      const { cache } = (await import("node:module")).createRequire(location);
      console.log(["libsql", "pg"].filter((name) => Object.keys(cache).some((path) => path.includes("/" + name + "/"))).join());`;
    const { lines, exitCode } = startProcess(context, file, body);
    await exitCode;
    expect(lines).toEqual(["libsql"]);
    expect([statSync(dirname(file)).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600]);
  });

  test.for([
    ["closed", "await store[Symbol.asyncDispose]();"],
    ["killed with its log unmerged", 'process.kill(process.pid, "SIGKILL");'],
  ])("from a newer version that was %s is refused, byte for byte untouched", async ([, ending], context) => {
    const file = await freshDatabase(context, "sqlite");
    await startProcess(context, file, NEWER + ending).exitCode;
    const bytes = () => [file, `${file}-wal`].map((path) => (existsSync(path) ? readFileSync(path, "hex") : ""));
    const before = bytes();

    const refused = startProcess(context, file, "await Store.open(location).catch(({ code }) => console.log(code));");
    await refused.exitCode;

    expect(refused.lines).toEqual(["newer-store"]);
    expect(bytes().map((now, index) => now === before[index])).toEqual([true, true]);
  });

  test.for([
    ["a text file", (file) => writeFileSync(file, "My notes.\n".repeat(500))],
    ["a file of one byte", (file) => writeFileSync(file, "x")],
    ["another program's database", (file) => new Libsql(file).exec("create table migrations (name text)")],
  ])("%s is refused and left untouched", async ([, make], context) => {
    const file = await freshDatabase(context, "sqlite");
    make(file);
    const before = readFileSync(file);

    expect(await refusal(file)).toMatchObject({ code: "bad-store", message: expect.stringContaining(file) });

    expect(readFileSync(file).equals(before)).toBe(true);
    expect(readdirSync(dirname(file))).toEqual(["repopilot.db"]);
  });

  test("a folder is refused", async (context) => {
    const file = await freshDatabase(context, "sqlite");
    mkdirSync(file);
    expect(await refusal(file)).toMatchObject({ code: "bad-store", message: expect.stringContaining("not a file") });
  });

  test("a full disk is named, loses nothing, and the store works once there is room", async (context) => {
    const { store } = await freshStore(context, "sqlite");
    const stored = await store.runs.create(SPEC);
    const large = change({ stop_reason: "x".repeat(1e6) });
    await sql`pragma max_page_count = 1`.execute(store.db);

    await expect(store.runs.update(stored, large)).rejects.toMatchObject({
      code: "store-unavailable",
      hint: expect.stringContaining("disk space"),
    });

    await sql`pragma max_page_count = 100000`.execute(store.db);
    expect((await store.runs.update(stored, large)).run.version).toBe(2);
  });
});

describe("a PostgreSQL store", () => {
  test("from a newer version is refused without a write", async (context) => {
    const url = await freshDatabase(context, "postgres");
    await startProcess(context, url, `${NEWER}await store[Symbol.asyncDispose]();`).exitCode;
    const readOnly = `${url}?options=-c%20default_transaction_read_only%3Don`;
    expect((await refusal(readOnly)).code).toBe("newer-store");
  });

  test("shares a database with another program's tables of the same names", async (context) => {
    const url = await freshDatabase(context, "postgres");
    await query(url, "create table runs (miles int); create table migrations (name text); insert into runs values (5)");
    await using store = await Store.open(url.replace("postgresql", "postgresql+psycopg"));
    await store.runs.create(SPEC);
    expect(await query(url, "select * from public.runs")).toEqual([{ miles: 5 }]);
  });

  test("names a wrong password and a closed port, and never the password", async (context) => {
    const url = new URL(await freshDatabase(context, "postgres"));
    url.password = "s3cret";
    const notices = [await refusal(url.href), await refusal(Object.assign(url, { port: await freePort() }).href)];
    expect(notices.map(({ message }) => /password authentication failed|ECONNREFUSED/.exec(message)?.[0])).toEqual([
      "password authentication failed",
      "ECONNREFUSED",
    ]);
    expect(JSON.stringify(notices)).not.toContain("s3cret");
  });

  test("works for an ordinary user once an administrator has added pgvector", async (context) => {
    const admin = await freshDatabase(context, "postgres");
    const url = Object.assign(new URL(admin), { username: "plain", password: "plain" });
    await query(admin, `create user plain password 'plain'; alter database ${url.pathname.slice(1)} owner to plain`);
    expect(await refusal(url.href)).toMatchObject({
      code: "no-pgvector",
      hint: expect.stringContaining("create extension vector"),
    });

    await query(admin, "create extension vector schema public");
    await using store = await Store.open(url.href);
    expect(await (await store.queue()).take()).toBeUndefined();
  });

  test("that cannot hold Unicode is refused", async (context) => {
    const url = await (await postgresServer(context)).createDatabase("encoding 'LATIN1' template template0");
    expect((await refusal(url)).message).toContain("LATIN1");
  });

  test("rides out a restart, and says so when the server stays away", async (context) => {
    const server = await postgresServer(context);
    const { store, location } = await freshStore(context, "postgres");
    await using hasty = await Store.open(location, { leaseMs: 1000 });
    const { run } = await store.runs.create(SPEC);

    await server.stop();
    const failure = await hasty.runs.get(run.id).catch((error) => error);
    const waiting = store.runs.get(run.id);
    await server.start();

    expect(failure.code).toBe("store-unavailable");
    expect((await waiting).run).toEqual(run);
  });
});
