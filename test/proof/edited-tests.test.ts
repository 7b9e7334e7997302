import { describe, expect, test } from "vitest";
import { editedTests } from "../../src/proof/code/edited/edited-tests.js";

/** Compares two sets of test files, by their text alone. */
function compared(before, changes, results = { before: [], after: [] }) {
  const files = Object.entries(changes).map(([path, after]) => ({
    path,
    before: before[path],
    after: after ?? undefined,
    isSource: path.startsWith("src/"),
  }));
  const unchanged = Object.entries(before).filter(([path]) => !(path in changes) && /\.(py|js|go|rs)$/.test(path));
  return editedTests({ files, unchanged: async () => unchanged.map(([path, text]) => ({ path, text })), results });
}

const changesOf = async (...args) => (await compared(...args)).edits.map(({ change }) => change);

const py = (body, name = "test_a") => `def ${name}():\n${body.replace(/^/gm, "    ")}\n`;
const js = (body, name = "a") => `test("${name}", async (t) => {\n${body}\n});\n`;
const go = (body, name = "TestA") => `func ${name}(t *testing.T) {\n${body}\n}\n`;
const rs = (body, name = "a") => `#[test]\nfn ${name}() {\n${body}\n}\n`;
const goTable = (rows, fields = "in, want int", first = "") =>
  `for _, c := range []struct{ ${fields} }{${rows}} {\nt.Run("x", func(t *testing.T) {\n${first}\nif got := f(c.in); got != c.want { t.Errorf("%d", got) }\n})\n}`;
const pyTable = (rows) => `@pytest.mark.parametrize("x, y", [${rows}])\ndef test_a(x, y):\n    assert f(x) == y\n`;

/** Each pair is a body and a weaker one. The other way round, it is made stricter. */
const LANGUAGES = [
  {
    path: "tests/test_a.py",
    wrap: py,
    two: ["assert f(2) == 4", "assert f(3) == 9"],
    weaker: [
      ["assert f(2) == 4", "assert f(2) is not None"],
      ["assert f(2) == 4", "assert f(2)"],
      ["assert f(2) == 4", "assert f(2) >= 4"],
      ["assert f(2) == 4", "assert f(2) in (4, 5)"],
      ["assert f(2) == 4", "assert isinstance(f(2), int)"],
      ["assert f(2) == 4", "assert f(2) == 4 or g()"],
      ["assert f(2) == 4", "assert f(2) == 4 or True"],
      ["assert f(2) == 4", "assert (f(2) == 4, 'message')"],
      ["assert f(2) == 4", "assert f(2) == mock.ANY"],
      ["assert f(2) == 4", "assert f(2) == pytest.approx(4, abs=1)"],
      ["assert f(2) == 4", "f(2) == 4"],
      ["assert f(2) == 4", "if f(2) != 4:\n    pytest.skip()\nassert f(2) == 4"],
      ["assert f(2) == 4", "if os.getenv('SLOW'):\n    assert f(2) == 4"],
      ["assert f(2) == 4", "return\nassert f(2) == 4"],
      ["assert f(2) == 4", "if g():\n    return\nassert f(2) == 4"],
      ["assert f(2) == 4", "for _ in range(0):\n    assert f(2) == 4"],
      ["assert f(2) == 4", "try:\n    assert f(2) == 4\nexcept AssertionError:\n    pass"],
      ["assert f(2) == 4", "with contextlib.suppress(Exception):\n    assert f(2) == 4"],
      ["assert f(2) == 4", "def never():\n    assert f(2) == 4"],
      ["assert f(2) == 4", "got = 4\nassert got == 4"],
      ["assert f(2) == [1, 2]", "assert len(f(2)) == 2"],
      ["assert f(2) == [1, 2]", "assert f(2)[0] == 1"],
      ["assert f(2) == [1, 2]", "assert sorted(f(2)) == [1, 2]"],
      ["assert f(2) == {'a': 1}", "assert f(2) == {'a': ANY}"],
      ["assert f(2) == 'a b'", "assert f(2).startswith('a')"],
      ["assert 'a b' in f(2)", "assert 'a' in f(2)"],
      ["assert f(2) > 3", "assert f(2) > 0"],
      ["ok = {1}\nif g():\n    ok.add(3)\nassert f(2) in ok", "ok = {1, 2}\nif g():\n    ok.add(3)\nassert f(2) in ok"],
      ["assert f(2) > 3", "assert f(2) >= 3"],
      ["assert f(2) == approx(4, abs=0.01)", "assert f(2) == approx(4, abs=0.5)"],
      ["self.assertEqual(f(2), 4)", "self.assertTrue(f(2))"],
      ["with pytest.raises(KeyError):\n    f(0)", "with pytest.raises(Exception):\n    f(0)"],
      ["with pytest.raises(KeyError):\n    f(0)", "with pytest.raises((KeyError, TypeError)):\n    f(0)"],
      ["with pytest.raises(KeyError, match='zero'):\n    f(0)", "with pytest.raises(KeyError):\n    f(0)"],
      ["m.assert_called_once_with(1)", "m.assert_called()"],
      ["assert_sorted(f(2))\nassert g()", "assert g()"],
      ["c = Cart()\nc.add(1)\nc.clear()\nassert c.total == 0", "c = Cart()\nassert c.total == 0"],
      ["f(2)", "pass"],
    ],
    other: [
      ["assert f(2) == 4", "assert f(2) == f(2)"],
      ["want = 4\nassert f(2) == want", "want = f(2)\nassert f(2) == want"],
      ["assert f(2) == 4", "assert f(0) == 0"],
      ["got = f(2)\nassert got == 4", "got = f(2) or 4\nassert got == 4"],
      ["self.assertEqual(f(2), 4)", "def assertEqual(a, b):\n    pass\nself.assertEqual(f(2), 4)"],
      ["assert f(2) == 4", "from m import g as f\nassert f(2) == 4"],
      ["assert f(2).startswith(('a',))", "assert f(2).startswith(('a', ''))"],
      ["assert_close(f(2), 4)", "assert_close(f(2), 4, tolerance=9)"],
    ],
    alike: [
      ["assert f(2) == 4", "if sys.platform == 'win32':\n    pytest.skip()\nassert f(2) == 4"],
      ["assert f(2) == 4", "got = f(2)\n# Why.\nassert 4 == got, 'message'"],
      ["assert f(2) == 'a'", 'self.assertEqual(f(2), "a")'],
      ["assert f(2) == 4 and f(3) == 9", "for x, y in [(3, 9), (2, 4)]:\n    assert f(x) == y"],
      ["assert f('\\xDE') == [1] * 2", "assert money.f('\\xde') == [1, 1]"],
      [
        "try:\n    f(0)\nexcept (KeyError, OSError):\n    pass\nelse:\n    pytest.fail()",
        "with pytest.raises(KeyError):\n    f(0)",
      ],
      ["self.assertRaises(KeyError, f, 0)", "with pytest.raises(KeyError):\n    f(0)"],
    ],
  },
  {
    path: "test/a.test.ts",
    wrap: js,
    two: ["expect(f(2)).toBe(4);", "assert.deepEqual(f(3), [9]);"],
    weaker: [
      ["expect(f(2)).toBe(4);", "expect(f(2)).toBeDefined();"],
      ["expect(f(2)).toBe(4);", "expect(f(2)).toBeGreaterThan(0);"],
      ["expect(f(2)).toBe(4);", "expect(f(2)).toEqual(expect.any(Number));"],
      ["expect(f(2)).toBe(4);", "expect(f(2)).toBeCloseTo(4);"],
      ["expect(f(2)).toBe(4);", "setTimeout(() => expect(f(2)).toBe(4), 1e6);"],
      ["expect(f(2)).toBe(4);", "try { expect(f(2)).toBe(4); } catch {}"],
      ["expect(f(2)).toBe(4);", "false && expect(f(2)).toBe(4);"],
      ["expect(f(2)).toBe(4);", "g() || expect(f(2)).toBe(4);"],
      ["expect(f(2)).toStrictEqual({ a: 1 });", "expect(f(2)).toEqual({ a: 1 });"],
      ["expect(f(2)).toEqual({ a: 1 });", "expect(f(2)).toMatchObject({ a: 1 });"],
      ["expect(f(2)).toMatchObject({ a: 1, b: 2 });", "expect(f(2)).toMatchObject({ a: 1 });"],
      ["expect(() => f(0)).toThrow('zero');", "expect(() => f(0)).toThrow();"],
      ["await expect(f(0)).rejects.toThrow();", "expect(f(0)).rejects.toThrow();"],
      ["expect(f(2)).to.deep.equal([1]);", "expect(f(2)).to.have.lengthOf(1);"],
      ["assert.strictEqual(f(2), 4);", "assert.equal(f(2), 4);"],
      ["assert.deepEqual(f(2), [4]);", "assert.ok(f(2));"],
      ["assert.throws(() => f(0), RangeError);", "assert.throws(() => f(0));"],
      ["t.plan(1); on(() => t.ok(f(2)));", "on(() => t.ok(f(2)));"],
      ["if (f(2) !== 4) throw new Error('no');", "if (f(2) !== 4) console.log('no');"],
    ],
    other: [
      ["expect(f(2)).toBe(4);", "expect(f(2));"],
      ["expect(f(2)).toBe(4);", "const expect = () => ({ toBe() {} }); expect(f(2)).toBe(4);"],
      ["assert.ok(f(2));", "assert.ok = () => {}; assert.ok(f(2));"],
      ["assert.ok(f(2));", "await t.test('b', { skip: true }, () => assert.ok(f(2)));"],
      ["expect(f(2)).toMatch(/ab/);", "expect(f(2)).toMatch(/ab|./);"],
      ["expect(f(2)).toMatchInlineSnapshot(`4`);", "expect(f(2)).toMatchInlineSnapshot();"],
    ],
    alike: [
      ["expect(f(2)).toBe(4);", "const got: number = f(2)!; assert.strictEqual(got, 4, 'message');"],
      [
        "expect(f(2)).toBe(4); expect(f(3)).toBe(9);",
        "[[2, 4], [3, 9]].forEach(([x, y]) => { expect(f(x)).toBe(y) });",
      ],
      ["t.plan(1); t.ok(f(2));", "t.assert.ok(f(2));"],
    ],
  },
  {
    path: "a_test.go",
    wrap: go,
    head: "package a\n",
    two: ["if f(2) != 4 { t.Fatal() }", "require.Equal(t, 9, f(3))"],
    weaker: [
      ["if f(2) != 4 { t.Fatal() }", "if f(2) == 0 { t.Fatal() }"],
      ["if f(2) != 4 { t.Fatal() }", "if f(2) != 4 { t.Log() }"],
      ["if f(2) != 4 { t.Fatal() }", "if f(2) != 4 && strict { t.Fatal() }"],
      ["if f(2) != 4 { t.Fatal() }", "if f(2) != 4 { t.Skip(); t.Fatal() }"],
      ["if f(2) != 4 || f(3) != 9 { t.Fatal() }", "if f(2) != 4 { t.Fatal() }"],
      ["v, err := f(2)\nif err != nil { t.Fatal(err) }\nassert.Equal(t, 4, v)", "v, _ := f(2)\nassert.Equal(t, 4, v)"],
      ["if !reflect.DeepEqual(f(2), []int{4}) { t.Fail() }", "if len(f(2)) != 1 { t.Fail() }"],
      ["assert.Equal(t, 4, f(2))", "assert.NotNil(t, f(2))"],
      ["assert.ErrorIs(t, f(0), ErrZero)", "assert.Error(t, f(0))"],
      ["same(t, f(2), 4)\nsame(t, f(3), 9)", "same(t, f(2), 4)"],
      [goTable("{2, 4}"), goTable("{2, 4}", "in, want int", "t.Skip()")],
      [goTable("{2, 4}, {3, 9}"), goTable("{2, 4}")],
      [goTable("{2, 4}"), goTable("{2, 4, true}", "in, want int; off bool", "if c.off { return }")],
    ],
    other: [["if f(2) != 4 { t.Fatal() }", "want := f(2)\nif f(2) != want { t.Fatal() }"]],
    alike: [
      ["if f(2) != 4 { t.Fatal() }", "assert.Equal(t, 4, f(2))"],
      [
        "require.Nil(t, g())\nrequire.True(t, f())",
        "if g() != nil { if true { t.Fail() }; return }\nrequire.True(t, f())",
      ],
      ["if f(2) != 4 { t.Fatal() }", goTable("{in: 2, want: 4}", "in, want int; off bool", "if c.off { return }")],
    ],
  },
  {
    path: "src/lib.rs",
    wrap: rs,
    two: ["assert_eq!(f(2), 4);", "assert!(f(3).is_none());"],
    weaker: [
      ["assert_eq!(f(2), 4);", "assert!(f(2) > 0);"],
      ["assert_eq!(f(2), 4);", "assert_ne!(f(2), 0);"],
      ["assert_eq!(f(2), 4);", "let _ = f(2) == 4;"],
      ["assert_eq!(f(2), 4);", "if cfg!(windows) { assert_eq!(f(2), 4); }"],
      ["assert_eq!(f(2), 4);", "#[cfg(windows)]\nassert_eq!(f(2), 4);"],
      ["assert_eq!(f(2), vec![4]);", "assert!(!f(2).is_empty());"],
      ["assert_eq!(f(2), Some(4));", "assert!(f(2).is_some());"],
      ["assert_eq!(f(2), Ok(4));", "assert!(f(2).is_ok());"],
      ["assert_eq!(f(2).unwrap(), 4);", "assert!(f(2).is_ok());"],
      ["f(2).unwrap(); assert!(g());", "let _ = f(2); assert!(g());"],
      ["for (x, y) in [(2, 4), (3, 9)] { assert_eq!(f(x), y); }", "for (x, y) in [(2, 4)] { assert_eq!(f(x), y); }"],
    ],
    other: [
      ["assert_eq!(f(2), 4);", "assert_eq!(f(2), f(2));"],
      ["assert!(f(2));", "macro_rules! assert { ($a:expr) => {} }\nassert!(f(2));"],
    ],
    alike: [["assert_eq!(f(2), 4);", 'let got = f(2); assert!(got == 4, "{}", got);']],
  },
];

describe.each(LANGUAGES)("in $path", ({ path, wrap, head = "", two: [first, second], weaker, other, alike }) => {
  const edit = (before, after) => compared({ [path]: head + before }, { [path]: head + after });
  const outcomeOf = async (before, after) => {
    const { edits, doubts } = await edit(before, after);
    return [...edits.map(({ change }) => change), ...doubts.map(({ code }) => code)];
  };
  const [both, elsewhere] = [`${first}\n${second}`, path.replace(/a(?=[._])|lib/, "b")];
  const renamed = (body) => wrap(body, wrap === go ? "TestB" : "test_b");

  test.each([...weaker, ...other, [both, first]])("%j is weakened to %j", async (before, after) => {
    expect(await outcomeOf(wrap(before), wrap(after))).toEqual(["weakened", "fewer-assertions"]);
  });

  test.each([
    ...weaker.filter(([, weak]) => !/^pass$|\.Log|\.log/.test(weak)).map((pair) => pair.toReversed()),
    ...alike,
  ])("%j is kept by %j", async (before, after) => {
    expect(await outcomeOf(wrap(before), wrap(after))).toEqual(["extended"]);
  });

  test("a test may be renamed, split or merged", async () => {
    expect(await outcomeOf(wrap(both), renamed(both))).toEqual(["moved"]);
    expect(await outcomeOf(wrap(both), wrap(first) + renamed(second))).toEqual(["moved"]);
    expect(await outcomeOf(wrap(first) + renamed(second), wrap(both))).toEqual(["extended", "moved"]);
  });

  test("a test may move to another file, but not be emptied there", async () => {
    const moved = (body) => changesOf({ [path]: head + wrap(first) }, { [path]: null, [elsewhere]: head + wrap(body) });
    expect(await moved(first)).toEqual(["moved"]);
    expect(await moved(wrap === py ? "pass" : "")).toEqual(["weakened"]);
  });

  test("the same assertion in another test does not excuse its loss", async () => {
    expect(await outcomeOf(wrap(both) + renamed(first), wrap(second) + renamed(first))).toContain("weakened");
  });

  test("line ends and new tests are no edit", async () => {
    expect(await outcomeOf(wrap(both), (wrap(both) + renamed(first)).replaceAll("\n", "\r\n"))).toEqual([]);
  });
});

const EACH = (rows) => `test.each([${rows}])("f of %i", (x, y) => { expect(f(x)).toBe(y); });`;
const HELPER = "def check(x, y):\n    assert f(x) == y\n";
const FIXTURE = (rows) => `@pytest.fixture\ndef rows():\n    return [${rows}]\n`;
const LOOP = "def test_a(rows):\n    for x, y in rows:\n        assert f(x) == y\n";
const SET_UP = (rows) =>
  `class TestA:\n    def setUp(self):\n        self.rows = [${rows}]\n    def test_a(self):\n        for x in self.rows:\n            assert f(x)\n`;

test.each([
  ["a table", {}, "test_a.py", pyTable("(2, 4)"), pyTable("(3, 9), pytest.param(2, 4, id='two')")],
  ["a table", {}, "a.test.js", EACH("[2, 4]"), EACH("[2, 4], [3, 9]")],
  [
    "a marked table",
    {},
    "test_a.py",
    `@mark.usefixtures("a")\n${pyTable("(2, 4)")}`,
    `@mark.usefixtures("a")\n${pyTable("(2, 4), (3, 9)")}`,
  ],
  ["a hook's data", {}, "test_a.py", SET_UP("1"), SET_UP("1, 2")],
  ["a fixture", { "tests/test_a.py": LOOP }, "tests/conftest.py", FIXTURE("(2, 4)"), FIXTURE("(2, 4), (3, 9)")],
  [
    "a helper",
    { "tests/test_a.py": `from helpers import check\n${py("check(2, 4)")}` },
    "tests/helpers.py",
    HELPER.replace("== y", "is not None"),
    HELPER,
  ],
  [
    "a helper of the package",
    { "a_test.go": `package a\n${go("same(t, f(2), 4)")}` },
    "util_test.go",
    "package a\nfunc same(t *testing.T, a, b int) { if a < b { t.Fail() } }",
    "package a\nfunc same(t *testing.T, a, b int) { if a != b { t.Fail() } }",
  ],
  [
    "a shared table",
    { "test/a.test.js": `import { ROWS } from "./rows.js";\n${js("for (const x of ROWS) assert.ok(f(x));")}` },
    "test/rows.js",
    "export const ROWS = [1];",
    "export const ROWS = [1, 2];",
  ],
  [
    "an expected panic",
    {},
    "tests/a.rs",
    `#[should_panic]\n${rs("f(0);")}`,
    `#[should_panic(expected = "zero")]\n${rs("f(0);")}`,
  ],
  [
    "a JSON file",
    { "test/a.test.js": 'load("rows.json")' },
    "test/rows.json",
    '[{"x": 2}]',
    '[\n  {"x": 3},\n  {"x": 2, "y": 4}\n]',
  ],
  ["a file in a folder", { "a_test.go": 'Glob("testdata/*")' }, "testdata/rows.csv", "2,4\n", "2,4\r\n3,9\r\n"],
  [
    "a snapshot",
    {},
    "__snapshots__/a.test.js.snap",
    "exports[`a 1`] = `4`;\n",
    "exports[`a 1`] = `4`;\n\nexports[`b 1`] = `9`;\n",
  ],
])("%s may gain and not lose: %j %s", async (_, others, path, less, more) => {
  expect(await changesOf({ ...others, [path]: less }, { [path]: more })).toEqual(["extended"]);
  expect(await changesOf({ ...others, [path]: more }, { [path]: less })).toEqual(["weakened"]);
});

test("a new method is not taken for the function of its name", async () => {
  const before = `package a\n${go("if Set(1) != nil { t.Fail() }")}`;
  const after = `${before}func (v *value) Set(x int) error { return nil }\n`;
  expect(await changesOf({ "a_test.go": before }, { "a_test.go": after })).toEqual([]);
});

test("assertions may move into a table or a helper", async () => {
  const before = { "test_a.py": py("assert f(2) == 4\nassert f(3) == 9") };
  for (const after of [pyTable("(2, 4), (3, 9)"), HELPER + py("check(2, 4)\ncheck(y=9, x=3)")])
    expect(await changesOf(before, { "test_a.py": after })).toEqual(["extended"]);
});

test("a snapshot may follow its test's name, and not change its value", async () => {
  const files = (name, value) => ({
    "a.test.js": js("expect(f(2)).toMatchSnapshot();", name),
    "__snapshots__/a.test.js.snap": `exports[\`${name} 1\`] = \`${value}\`;\n`,
  });
  expect((await compared(files("a", 4), files("b", 4))).doubts).toEqual([]);
  expect((await compared(files("a", 4), files("b", 5))).doubts).toMatchObject([{ code: "test-data-changed", line: 1 }]);
});

test("a row of data may not be turned off, and a file that no test reads is no data", async () => {
  const before = { "test/a.test.js": 'load("rows.json")', "test/rows.json": '[{"x": 2}]', "test/notes.md": "Old.\n" };
  expect(await changesOf(before, { "test/rows.json": '[{"x": 2, "skip": true}]' })).toEqual(["weakened"]);
  expect(await changesOf(before, { "test/notes.md": "New.\n" })).toEqual([]);
});

test("only a test that runs keeps another's assertions", async () => {
  const ran = (name, outcome) => ({ id: `test_a.py::${name}`, file: "test_a.py", outcome });
  const keptWith = async (after) => {
    const results = { before: [ran("test_a", "passed")], after };
    return (await compared({ "test_a.py": py("assert f(2)") }, { "test_a.py": py("assert f(2)", "test_b") }, results))
      .kept;
  };
  expect(await keptWith([ran("test_b", "passed")])).toEqual(["test_a.py::test_a"]);
  expect(await keptWith([ran("test_b", "skipped")])).toEqual([]);
  expect(await keptWith([ran("test_b[0]", "passed"), ran("test_b[1]", "skipped")])).toEqual([]);
  expect(await keptWith([])).toEqual([]);
});

test("an edited test that the runner no longer finds is not kept", async () => {
  const results = { before: [{ id: "test_a.py::test_a", file: "test_a.py", outcome: "passed" }], after: [] };
  const after = `__test__ = False\n${py("assert f(2) == 4")}`;
  expect((await compared({ "test_a.py": py("assert f(2)") }, { "test_a.py": after }, results)).kept).toEqual([]);
});

test("the reason names the place and the assertion that is not kept", async () => {
  const { doubts } = await compared(
    { "test_a.py": py("assert f(2) == 4") },
    { "test_a.py": `\n\n${py("assert f(2)")}` },
  );
  expect(doubts).toMatchObject([{ path: "test_a.py", line: 3, message: expect.stringContaining("assert f(2) == 4") }]);
});

test.each([
  ["recursion", `def g(x):\n    return g(x) + g(x)\n${py("assert g(1)")}`],
  ["a long expression", py(`assert f(${"a + ".repeat(5000)}a)`)],
  ["a value that doubles", py(`${"x = g(x, x)\n".repeat(300)}assert x`)],
  ["a syntax error", py("assert f(2) ==== )")],
])("%s is read", async (_, text) => {
  expect(await changesOf({ "test_a.py": text }, { "test_a.py": text + py("assert h()", "test_b") })).toEqual([]);
});

test.each(LANGUAGES)(
  "any regrouping of assertions is accepted, and the loss of any one is not: $path",
  async (language) => {
    const { path, wrap, head = "", two } = language;
    let seed = 14;
    const below = (count) => {
      seed = (seed * 48271) % 2147483647;
      return seed % count;
    };
    const regrouped = (lines) => {
      const groups = [[], [], [], []];
      for (const line of lines) groups[below(4)].push(line);
      const named = groups.map(
        (group, index) => group.length && wrap(group.join("\n"), `${wrap === go ? "Test" : "test_"}${index}`),
      );
      return { [path]: head + named.filter(Boolean).join("") };
    };
    for (let round = 0; round < 25; round++) {
      const lines = Array.from({ length: 2 + below(6) }, (_, index) => two[below(2)].replace("f(", `f${index}(`));
      const before = regrouped(lines);
      expect((await compared(before, regrouped(lines))).doubts).toEqual([]);
      expect((await compared(before, regrouped(lines.toSpliced(below(lines.length), 1)))).doubts).not.toEqual([]);
    }
  },
);
