import { expect, test } from "vitest";
import { describeComparisons, describeDifference } from "../../../src/core/deep-findings.js";
import { needs } from "../../support/needs.js";
import { GREEN_CART, GREEN_TILL } from "../../support/projects.js";
import { tempRepo } from "../../support/repo.js";

const PYTHON = `import random

Socket = object


def split(cents: int, people: int):
    if people == 0:
        raise ValueError("nobody")
    return [cents // people] * people


def double(cents: int):
    return cents + cents


def ticket(prefix):
    return prefix + str(random.random())


def largest(items):
    return sorted(items)[-1]


class Basket:
    def __init__(self, owner="me"):
        self._items = []

    def add(self, name: str):
        self._items.append(_tidy(name))

    def names(self):
        return iter(self._items)


def _tidy(name):
    return name


def on_socket(connection: Socket):
    return connection.fileno()
`;

const PYTHON_PATCHED = PYTHON.replace('raise ValueError("nobody")', "return []")
  .replace("cents + cents", "2 * cents")
  .replace("prefix + str(random.random())", 'f"{prefix}{random.random()}" + prefix[:0]')
  .replace("return sorted(items)[-1]", "sorted(items)[-1]\n    items.sort()\n    return items[-1]")
  .replace("    return name\n", '    return name.removeprefix("the ")\n')
  .replace("connection.fileno()", "connection.fileno() + 0");

const PYTHON_TESTS = `from till.shares import *


def test_all():
    assert split(10, 2) == [5, 5]
    assert double(2) == 4
    assert ticket("a")
    assert largest([3, 1, 2]) == 3
    basket = Basket()
    basket.add("pear")
    assert list(basket.names()) == ["pear"]
`;

const TYPESCRIPT = `const CODE = /^[A-Z]{2}-\\d{3}$/;
export const isCode = (text: string): boolean => CODE.test(text);
export default function greet({ name }: { name: string }, options: { loud?: boolean } = {}): string {
  return name;
}
export const parse = (text: string) => ({ [Symbol.for("raw")]: text, size: text.length });
export async function half(cents: number) {
  return cents / 2;
}
`;

const COMMONJS = `class Queue {
  constructor(limit) { this._limit = limit; this._items = []; }
  push(item) { this._items.push(item); }
  get size() { return this._items.length; }
  first() { return this._items[0]; }
}
function unused() { return 1; }
module.exports = Queue;
`;

const statusesOf = ({ comparisons }) => Object.fromEntries(comparisons.map((each) => [each.function, each.status]));
const DEEP = { proof: { deep: true } };

/** Keeps the last run's differences as tests, and proves the patch with them. */
async function verifyKept(repo, changes, ...numbers) {
  const { stdout, stderr } = await repo.cli("keep", "last", ...numbers);
  expect(stderr).toBe("");
  return repo.verify({}, { patch: Buffer.concat([repo.patch(changes), Buffer.from(stdout)]) });
}

test("--deep shows the smallest inputs on which Python code changed, and `keep` turns them into tests", async () => {
  await using repo = tempRepo({ ...GREEN_TILL, "till/shares.py": PYTHON, "tests/test_shares.py": PYTHON_TESTS });
  const changes = { "till/shares.py": PYTHON_PATCHED };
  const attempt = await repo.verify(changes, DEEP);
  expect(attempt.verdict).toBe("NO_REGRESSION");
  const said = attempt.differences.map((each) => describeDifference(each));
  expect(said.join("\n")).toMatch(/`split\(\d, 0\)` raised `ValueError: nobody`, now returns `\[\]`/);
  expect(said.join("\n")).toMatch(
    /`arg1 = \[(\d), (\d)\]; largest\(arg1\); arg1` was `\[\1, \2\]`, now is `\[\2, \1\]`/,
  );
  expect(said).toContain("`_tidy(\"the \")` returned `'the '`, now returns `''`");
  expect(statusesOf(attempt)).toEqual({
    split: "differs",
    double: "same",
    ticket: "unsteady",
    largest: "differs",
    _tidy: "differs",
    on_socket: "not_called",
  });
  const { calls, calls_at_change } = attempt.comparisons.find((each) => each.function === "double");
  expect(calls_at_change).toBe(calls);
  const kept = await verifyKept(repo, changes);
  expect(kept).toMatchObject({ verdict: "PASS", changed_files: ["tests/test_shares_behaviour.py", "till/shares.py"] });
  expect(kept.tests.fixed).toHaveLength(said.length);
});

test("--deep compares TypeScript by its declared types, and CommonJS objects by what tests did to them", async () => {
  await using repo = tempRepo({
    ...GREEN_CART,
    "src/codes.ts": TYPESCRIPT,
    "src/queue.cjs": COMMONJS,
    "src/other.go": "package a\nvar A = 1\n",
    "test/queue.test.js": `import assert from "node:assert";
import { test } from "node:test";
import Queue from "../src/queue.cjs";
test("first", () => { const queue = new Queue(2); queue.push("a"); queue.push("b"); assert.equal(queue.first(), "a"); });
`,
  });
  const changes = {
    "src/codes.ts": TYPESCRIPT.replace("{3}", "{3,4}")
      .replace("return name", 'if (options.loud) throw new RangeError("hush");\n  return name')
      .replace("text.length", "text.length + 1")
      .replace("cents / 2", "Math.floor(cents / 2)"),
    "src/queue.cjs": COMMONJS.replace(
      "push(item);",
      "push(item); this._items.length = Math.min(this._items.length, this._limit);",
    ).replace("return 1", "return 2"),
    "src/other.go": "package a\nvar A = 2\n",
  };
  const attempt = await repo.verify(changes, DEEP);
  const said = attempt.differences.map((each) => describeDifference(each));
  expect(attempt.differences[0].kind).toBe("new_error");
  expect(said).toContain('`parse("").size` returned `0`, now returns `1`');
  expect(said).toContain("`(await half(1))` returned `0.5`, now returns `0`");
  expect(said.join("\n")).toMatch(/`isCode\("[A-Z]{2}-\d{4}"\)` returned `false`, now returns `true`/);
  expect(said.join("\n")).toMatch(/`greet\(.*\{ loud: .*now raises `RangeError: hush`/);
  expect(statusesOf(attempt)).toMatchObject({ unused: "not_called", "src/other.go": "unsupported" });

  const numbers = attempt.differences.filter(({ path }) => path === "src/queue.cjs").map(({ number }) => `${number}`);
  expect((await repo.cli("keep", "last", "99")).stderr).toContain("none with the number 99");
  const kept = await verifyKept(repo, { "src/queue.cjs": changes["src/queue.cjs"] }, ...numbers);
  expect(kept.verdict).toBe("PASS");
  expect(kept.tests.fixed).toHaveLength(numbers.length);
  expect((await repo.cli("keep", "last")).stderr).toContain("shows no difference");
});

// From 3.12 on, calls and lines are watched by other means.
test.for(["<3.12", ">=3.12"])(
  "on Python %s, --deep follows nested conditions, and rebuilds a class that a test declares",
  async (version, context) => {
    const source = `class Form:
    def __init__(self):
        pass

    def labels(self):
        return [name for name in dir(self) if name.startswith("field_")]


def fee(cents: int, country: str, card: str, days: int):
    if country == "Norway":
        if card == "debit":
            if days == 731:
                if cents == 4099:
                    return 1
    return 0
`;
    const tests = `from till.forms import Form, fee


def test_all():
    class Order(Form):
        field_a = 1

    assert Order().labels() == ["field_a"]
    assert fee(1, "Peru", "cash", 2) == 0
`;
    await using repo = tempRepo({
      ...GREEN_TILL,
      "pyproject.toml": `${GREEN_TILL["pyproject.toml"]}requires-python = "${version}"\n`,
      "till/forms.py": source,
      "tests/test_forms.py": tests,
    });
    const patched = source.replace("return 1", "return 2").replace('"field_")', '"field_") and getattr(self, name)');
    const changes = { "till/forms.py": patched };
    const attempt = await repo.verify(changes, DEEP);
    needs(context, attempt.verdict !== "INCONCLUSIVE", `Python ${version}`);
    expect(attempt.unrun).toEqual([{ path: "till/forms.py", start_line: 14, end_line: 14 }]);
    const said = attempt.differences.map((each) => describeDifference(each));
    expect(said).toContain('`fee(4099, "Norway", "debit", 731)` returned `1`, now returns `2`');
    expect(said.join("\n")).toMatch(
      /`type\('Order', \(Form,\), \{"field_\w*": .*\}\)\(\).labels\(\)` returned `\['field_\w*'\]`, now returns `\[\]`/,
    );
    expect((await verifyKept(repo, changes)).verdict).toBe("PASS");
  },
);

test("--deep compares what is written to a stream, outlives a call that ends the process, and says what no call reached", async () => {
  const source = `import os
from typing import TextIO


def report(cents: int, file: TextIO = None):
    print(cents, file=file)


def stop(code: int):
    if code == 100:
        os._exit(1)
    return code


def salted(cents: int):
    return os.urandom(8) if cents < 1000 else cents


def untyped(name):
    return name.startswith("a") if name else False


def guarded(cents: int):
    if os.path.exists("/no/such/file"):
        return 1
    return [object(), "%r" % object()][1:]
`;
  await using repo = tempRepo({ ...GREEN_TILL, "till/reports.py": source });
  const patched = source
    .replace("file=file", 'end="", file=file')
    .replace("return code", "return abs(code)")
    .replace("else cents", "else -cents")
    .replace('name.startswith("a")', 'str(name).startswith("a")')
    .replace("return 1", "return 2");
  const changes = { "till/reports.py": patched };
  const { differences, comparisons } = await repo.verify(changes, DEEP);
  expect(differences.map((each) => describeDifference(each))).toEqual([
    "`stop(-1)` returned `-1`, now returns `1`",
    expect.stringMatching(/^`salted\((\d{4})\)` returned `\1`, now returns `-\1`$/),
    expect.stringMatching(
      /^`arg2 = StringIO\(\); report\(\d, file=arg2\); arg2.getvalue\(\)` was `'\d\\n'`, now is `'\d'`$/,
    ),
  ]);
  expect(describeComparisons(comparisons)).toEqual([
    expect.stringMatching(/^`untyped`: no difference/),
    expect.stringMatching(/^`guarded`: no difference in \d+ calls, of which none ran a changed statement$/),
  ]);
  expect((await verifyKept(repo, changes)).verdict).toBe("PASS");
});

test("`keep` refuses a difference whose secret was masked, since its test would fail", async () => {
  const address = 'def address():\n    return "postgres://me:" + "s3cr3t" + "@db/a"\n';
  await using repo = tempRepo({ ...GREEN_TILL, "till/urls.py": address });
  await repo.verify({ "till/urls.py": address.replace("db/a", "db/b") }, DEEP);
  expect((await repo.cli("keep", "last")).stderr).toContain("Difference 1 holds what looks like a secret");
});
