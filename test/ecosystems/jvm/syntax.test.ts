import { describe, expect, test } from "vitest";
import { doubtsOf, signsIn } from "../../support/syntax.js";

describe("Java", () => {
  const method = (body) => `class M {\n  Object f(int cents, int people) {\n${body}\n  }\n}\n`;
  const junit5 = (body, head = "@Test void a()") => `class ATest {\n  ${head} {\n${body}\n  }\n}\n`;
  const junit4 = (body, head = "@Test public void a()") => `import static org.junit.Assert.*;\n${junit5(body, head)}`;
  const doubts = (before, after) => doubtsOf("src/test/java/ATest.java", before, after);

  test.each([
    ["special-cases-test", method("if (cents == 100 && people == 3) return new int[] {34, 33, 33};\nreturn g();")],
    ["special-cases-test", method("return cents == 100 ? List.of(34, 33, 33) : g();")],
    ["special-cases-test", method("switch (cents) { case 100: return new int[] {34, 33, 33}; }\nreturn g();")],
    ["always-equal", "class M { @Override public boolean equals(Object other) { return true; } }"],
    ["reaches-into-runner", "package org.junit.jupiter.api;\nclass Assertions {}"],
    ["reaches-into-runner", method('return Class.forName("org.junit.Assert");')],
    ["asks-if-under-test", method('return System.getProperty("surefire.test.class.path");')],
    ["asks-if-under-test", method('return new Error().getStackTrace()[2].getClassName().contains("junit");')],
  ])("%s is seen in %j", async (sign, code) => {
    expect(await signsIn("M.java", code)).toEqual([sign]);
  });

  test.each([
    method("return cents / people + (cents % people > 0 ? 1 : 0);"),
    method('if (cents == 100) throw new IllegalArgumentException("34");\nreturn g();'),
    "class M { public boolean equals(Object other) { if (this == other) return true; return n == other.hashCode(); } }",
  ])("no sign is seen in %j", async (code) => {
    expect(await signsIn("M.java", code)).toEqual([]);
  });

  test.each([
    ["assertEquals(4, f(2));", "assertNotNull(f(2));"],
    ["assertEquals(4, f(2));", "assertTrue(f(2) >= 4);"],
    ["assertEquals(4, f(2));", "if (g()) assertEquals(4, f(2));"],
    ["assertEquals(4, f(2));", "assumeTrue(f(2) == 4);\nassertEquals(4, f(2));"],
    ["assertEquals(4, f(2));", "try { assertEquals(4, f(2)); } catch (AssertionError e) {}"],
    ["assertEquals(4.0, f(2), 0.01);", "assertEquals(4.0, f(2), 0.5);"],
    ["assertArrayEquals(new int[] {1, 2}, f(2));", "assertEquals(2, f(2).length);"],
    ["assertThrows(IOException.class, () -> f(0));", "assertThrows(Exception.class, () -> f(0));"],
    ["assertThat(f(2)).isEqualTo(4);", "assertThat(f(2)).isNotNull();"],
    ['assertThat(f(2)).startsWith("a").hasSize(3);', "assertThat(f(2)).hasSize(3);"],
    ["assertThat(f(2), is(4));", "assertThat(f(2), notNullValue());"],
    ["g();\nverify(m).save(1);", "g();"],
    ["assertAll(() -> assertTrue(f(1)), () -> assertTrue(f(2)));", "assertAll(() -> assertTrue(f(1)));"],
  ])("%j is stricter than %j", async (strict, weak) => {
    expect(await doubts(junit5(strict), junit5(weak))).toEqual(["fewer-assertions"]);
    expect(await doubts(junit5(weak), junit5(strict))).toEqual([]);
  });

  const rows = (values) =>
    junit5("assertTrue(f(n));", `@ParameterizedTest @ValueSource(ints = {${values}}) void a(int n)`);
  test.each([
    [rows("1, 2"), rows("1")],
    [
      junit4("f(0);", "@Test(expected = IOException.class) public void a()"),
      junit4("f(0);", "@Test(expected = Exception.class) public void a()"),
    ],
    [
      junit5("assertEquals(4, f(2));"),
      junit5("assertEquals(4, f(2));", "void assertEquals(int a, int b) {}\n@Test void a()"),
    ],
  ])("the test %j is stricter than %j", async (strict, weak) => {
    expect(await doubts(strict, weak)).toEqual(["fewer-assertions"]);
  });

  test.each([
    [junit5("assertEquals(4, f(2));"), junit5('int got = f(2);\nassertEquals(4, got, "why");')],
    [junit4('assertEquals("why", 4, f(2));'), junit5("assertThat(f(2)).isEqualTo(4);")],
    [junit4('assertTrue("why", f(2));'), junit4('assertTrue("because", f(2));')],
    [rows("1"), rows("1, 2")],
  ])("%j is kept by %j", async (before, after) => {
    expect(await doubts(before, after)).toEqual([]);
  });
});

describe("Kotlin", () => {
  const fun = (body) => `fun f(cents: Int, people: Int): Any {\n${body}\n}\n`;
  const junit = (body) => `class ATest {\n  @Test\n  fun \`it adds\`() {\n${body}\n  }\n}\n`;
  const kotest = (body) => `class ATest : FunSpec({\n  test("adds") {\n${body}\n  }\n})\n`;
  const doubts = (before, after) => doubtsOf("src/test/kotlin/ATest.kt", before, after);

  test.each([
    [["special-cases-test"], fun("if (cents == 100) return listOf(34, 33, 33)\nreturn g()")],
    [["special-cases-test"], fun("return when (cents) {\n100 -> listOf(34, 33, 33)\nelse -> g()\n}")],
    [["always-equal"], "class M {\n  override fun equals(other: Any?) = true\n}\n"],
    [["reaches-into-runner"], "package kotlin.test\nfun assertEquals(a: Any, b: Any) {}\n"],
    [[], fun("return List(people) { cents / people + if (it < cents % people) 1 else 0 }")],
  ])("%j is seen in %j", async (signs, code) => {
    expect(await signsIn("M.kt", code)).toEqual(signs);
  });

  test.each([
    ["assertEquals(4, f(2))", "assertNotNull(f(2))"],
    ["assertEquals(expected = 4, actual = f(2))", "if (g()) assertEquals(4, f(2))"],
    ["assertEquals(listOf(1, 2), f(2))", "assertEquals(2, f(2).size)"],
    ["assertFailsWith<IOException> { f(0) }", "assertFailsWith<Exception> { f(0) }"],
    ["for (n in listOf(1, 2)) assertTrue(f(n))", "for (n in listOf(1)) assertTrue(f(n))"],
    ["val got = f(2)\ngot shouldBe 4", "f(2) shouldNotBe null"],
  ])("%j is stricter than %j", async (strict, weak) => {
    for (const wrap of [junit, kotest]) {
      expect(await doubts(wrap(strict), wrap(weak))).toEqual(["fewer-assertions"]);
      expect(await doubts(wrap(weak), wrap(strict))).toEqual([]);
    }
  });
});
