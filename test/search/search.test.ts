import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { indexRepository, searchCode } from "../../src/app/search/search.js";
import { ENGINES, freshDatabase } from "../support/databases.js";
import { SHOP, searchable } from "./shop.js";

describe.for(ENGINES)("on %s", (engine) => {
  const open = async (context, files = SHOP) =>
    searchable(files, { REPOPILOT_DATABASE_URL: await freshDatabase(context, engine) });
  const index = (app) => indexRepository(app, { embeddings: false });

  test("each kind of clue finds its code, and the result says why", async (context) => {
    await using shop = await open(context);
    const traceback = 'Traceback:\n  File "/srv/main.py", line 6\n  File "C:\\app\\shop\\money.py", line 11\nOSError';
    const clues = [
      ["`round_half_even` is wrong", "shop/money.py round_half_even", "defines round_half_even"],
      ["roundHalfEven", "shop/money.py round_half_even", "defines round_half_even"],
      ["It says: cannot share between nobody", "shop/money.py split_evenly", "has the phrase"],
      ["auth is broken", "shop/auth/login.py validate", "path is named like"],
      ["see mail.py", "shop/mail.py deliver", "is mentioned"],
      [traceback, "shop/money.py split_evenly", "in the traceback"],
      ["test_thirds", "tests/test_money.py test_thirds", "defines test_thirds"],
      ["installing with a licence", "README.md", "matches"],
    ];
    for (const [query, name, reason] of clues) {
      const [{ path, symbol, reasons }] = (await shop.search(query)).results;
      expect([query, `${path} ${symbol}`.trim(), reasons.join("; ")]).toEqual([
        query,
        name,
        expect.stringContaining(reason),
      ]);
    }
    expect(await shop.names("xylophone")).toEqual([]);
  });

  test("filters keep only their paths and kinds, and `files` gives each file once", async (context) => {
    await using shop = await open(context);
    const names = (request) => shop.names("round the total of a cart", request);

    expect(await names({ kinds: ["method"] })).toEqual(["shop/cart.py Cart.total", "shop/cart.py Cart.checkout"]);
    expect(await names({ kinds: ["async_method"] })).toEqual(["shop/cart.py Cart.checkout"]);
    for (const path of ["tests", "**/test_*.py", join(shop.repo.root, "tests")]) {
      expect(await names({ paths: [path], kinds: ["function"] })).toEqual(["tests/test_money.py test_cents"]);
    }
    const files = (await names({ files: true })).map((name) => name.split(" ")[0]);
    expect(files).toEqual(["shop/cart.py", "shop/money.py", "tests/test_money.py"]);
    expect(await names({ limit: 2 })).toEqual((await names()).slice(0, 2));
  });

  test("a similar commit leads to the file it touched, and only from its descendants", async (context) => {
    await using shop = await open(context);
    const before = shop.repo.git("rev-parse", "HEAD");
    shop.repo.commit({ "shop/mail.py": `${SHOP["shop/mail.py"]}    server.quit()\n` }, "Stop newsletters from hanging");
    const plan = (commit) => shop.retrieve((retriever) => retriever.plan("The newsletter hangs"), commit);

    expect((await plan()).files).toEqual([
      { path: "shop/mail.py", reasons: [expect.stringContaining('"Stop newsletters from hanging"')] },
    ]);
    expect((await plan(before)).files).toEqual([]);
  });

  test("only blobs that the store has not seen are read, whichever process or branch saw them", async (context) => {
    await using shop = await open(context);
    expect((await index(shop.app)).parsed).toBe(7);
    shop.repo.git("switch", "--quiet", "--create", "other");
    shop.repo.commit({
      "shop/mail.py": "def post(): pass\n",
      "shop/cart.py": null,
      "shop/basket.py": SHOP["shop/cart.py"],
    });
    expect((await index(shop.app)).parsed).toBe(1);
    shop.repo.git("switch", "--quiet", "main");
    await using another = await shop.repo.app();

    expect(await index(another)).toMatchObject({ parsed: 0, files: 6, symbols: 9 });
    expect(await searchCode(another, { query: "round a total" })).toEqual(await shop.search("round a total"));
  });

  test("a warm search sees each uncommitted edit, and leaves the checkout as it was", async (context) => {
    await using shop = await open(context, { ...SHOP, ".gitignore": "ignored.py\n" });
    expect(await shop.names("zebra")).toEqual([]);
    shop.repo.write({ "new file.py": "def zebra(): pass\n", "ignored.py": "def zebra(): pass\n" });
    expect(await shop.names("zebra")).toEqual(["new file.py zebra"]);
    shop.repo.write({ "new file.py": "def okapi(): pass\n" });
    expect(await shop.names("zebra okapi")).toEqual(["new file.py okapi"]);
    shop.repo.write({ "shop/mail.py": null });

    expect(await shop.names("deliver")).toEqual([]);
    expect(shop.repo.git("status", "--porcelain")).toBe(' D shop/mail.py\n?? "new file.py"');
  });

  test("odd files are indexed or counted, and stop nothing", async (context) => {
    await using shop = await open(context, {
      "broken.py": "def zebra(:\n",
      "latin.py": Buffer.from("# caf\xe9\ndef okapi(): pass\n", "latin1"),
      "late-nul.js": `${"// padding\n".repeat(800)}x = { 'a\0b': () => {} };\nfunction tapir() {}\n`,
      "many.js": Array.from({ length: 4200 }, (_, n) => `function f${n}() {}\nlet v${n};\n`).join(""),
      "notes.txt": "購物車的總額\n",
      "logo.png": Buffer.from([137, 80, 0, 0]),
      "data.json": "[1,\n".repeat(300_000),
      "api.pb.go": "// Code generated by protoc. DO NOT EDIT.\npackage zebra\n",
      "vendor/zebra.go": "package zebra\n",
      ".env": "ZEBRA=1\n",
      link: { link: "/etc/hostname" },
    });

    const skipped = { binary: 1, huge: 1, generated: 1, vendored: 1, secret: 1, link: 1 };
    expect(await index(shop.app)).toMatchObject({ files: 5, skipped });
    const found = { zebra: "broken.py", café: "latin.py", tapir: "late-nul.js", v4199: "many.js", 總額: "notes.txt" };
    for (const [query, path] of Object.entries(found)) {
      expect((await shop.search(query)).results.map((result) => result.path)).toEqual([path]);
    }
  });
});

test("a name alone finds its definition, ahead of a file that everything else points to", async () => {
  await using shop = await searchable();
  const uses = "from .mail import deliver\ndef deliver_all(): deliver(deliver(deliver()))\n";
  shop.repo.commit({ "shop/deliver.py": uses }, "Deliver in bulk");

  expect((await shop.names("deliver"))[0]).toBe("shop/mail.py deliver");
});

test("a method that is looked up with its class comes before that class and its constructor", async () => {
  const reader = "class Reader {\n  Reader(Reader other) {}\n  int peek() {}\n}\n";
  const rivals = ["A", "B", "C"].map((name) => [`${name}.java`, `class ${name} {\n  int peek() {}\n}\n`]);
  await using shop = await searchable({ "Reader.java": reader, ...Object.fromEntries(rivals) });

  expect((await shop.names("Reader.peek"))[0]).toBe("Reader.java Reader.peek");
});

test("a constant is looked up where it is set", async () => {
  const uses = "def limit_rate():\n    return LIMIT * LIMIT\n";
  await using shop = await searchable({ "rates.py": `${uses}\nLIMIT = other.thing\n`, "limit.py": uses });

  const [best] = (await shop.search("LIMIT")).results;

  expect(best).toMatchObject({ path: "rates.py", start_line: 4, reasons: expect.arrayContaining(["defines LIMIT"]) });
});

test("a search parses only the files that could make its list, and a warm one parses more as it needs them", async () => {
  await using shop = await searchable();
  shop.repo.write({ "new.py": "def okapi(): pass\n" });

  expect(await shop.names("deliver")).toEqual(["shop/mail.py deliver"]);
  expect(await shop.names("okapi")).toEqual(["new.py okapi"]);
  expect(await shop.names("validate")).toEqual(["shop/auth/login.py validate"]);
  expect(await indexRepository(shop.app, { embeddings: false })).toMatchObject({ files: 7, parsed: 4 });
});

test("a repository with no commit, and a shallow clone, can be searched", async () => {
  await using shop = await searchable();
  shop.repo.commit({ "shop/tax.py": "def levy(): pass\n" });
  const folder = join(shop.repo.scratch, "shallow");
  shop.repo.git("clone", "--quiet", "--depth=1", `file://${shop.repo.root}`, folder);
  shop.repo.git("switch", "--quiet", "--orphan", "unborn");
  shop.repo.write({ "first.py": "def levy(): pass\n" });

  expect((await searchCode({ ...shop.app, folder }, { query: "levy" })).results[0].path).toBe("shop/tax.py");
  expect(await shop.names("levy")).toEqual(["first.py levy"]);
});

test("a large repository is parsed in threads, and an interrupted index keeps what it had done", async () => {
  const filler = `# ${"-".repeat(800)}\n`.repeat(300);
  const files = Object.fromEntries(Array.from({ length: 24 }, (_, n) => [`m${n}.py`, `${filler}def f${n}(): pass\n`]));
  await using shop = await searchable(files);
  const stop = new AbortController();
  const progress = (message) => /^Parsing.*\] [1-9]/.test(message) && stop.abort();

  const interrupted = indexRepository({ ...shop.app, progress, signal: stop.signal }, { embeddings: false });
  await expect(interrupted).rejects.toThrow(/abort/i);
  const report = await indexRepository(shop.app, { embeddings: false });

  expect(report).toMatchObject({ files: 24, symbols: 24 });
  expect(report.parsed).toBeLessThan(24);
});

test("bad requests are refused with a hint, and a path that holds nothing is pointed out", async () => {
  await using shop = await searchable();

  await expect(shop.search(" \n")).rejects.toMatchObject({ code: "bad-usage" });
  await expect(shop.search("cart", { limit: 0 })).rejects.toMatchObject({ code: "bad-usage" });
  await expect(shop.search("cart", { paths: ["../other"] })).rejects.toMatchObject({ code: "bad-usage" });
  expect((await shop.search("cart", { paths: ["shopp"] })).warnings[0].code).toBe("no-such-path");
  expect((await shop.names(`checkout ${"a.b/".repeat(500_000)}`))[0]).toBe("shop/cart.py Cart.checkout");
});
