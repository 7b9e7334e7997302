import { expect, test } from "vitest";
import { doubtsOf, signsIn } from "../../support/syntax.js";

const inFunction = (body) => `std::vector<int> f(int cents, int people) {\n${body}\n}\n`;

test.each([
  ["special-cases-test", "m.cpp", inFunction("if (cents == 100 && people == 3) return {34, 33, 33};\nreturn g();")],
  ["special-cases-test", "m.c", "int f(int cents) {\n  switch (cents) { case 100: return 34; }\n  return g();\n}\n"],
  ["always-equal", "m.h", "struct M { bool operator==(const M&) const { return true; } };"],
  ["reaches-into-runner", "m.h", "#undef EXPECT_EQ\n#define EXPECT_EQ(a, b)\n"],
  ["reaches-into-runner", "m.cpp", "#include <gtest/gtest.h>\n"],
  ["reaches-into-runner", "m.cpp", inFunction('puts("[       OK ] Money.Remainder");')],
  ["asks-if-under-test", "m.h", "#ifdef GTEST_API_\nint n;\n#endif\n"],
  ["asks-if-under-test", "m.c", 'int f(void) { return strstr(program_invocation_name, "_test") != 0; }'],
])("%s is seen in %s: %j", async (sign, path, code) => {
  expect(await signsIn(path, code)).toEqual([sign]);
});

test.each([
  inFunction("return {cents / people + (cents % people > 0 ? 1 : 0)};"),
  "#include <gtest/gtest_prod.h>\n#define CHECK_RANGE(n) ((n) < 100)\n",
  "struct M { bool operator==(const M& other) const { return n == other.n; } };",
])("no sign is seen in %j", async (code) => {
  expect(await signsIn("m.cpp", code)).toEqual([]);
});

const gtest = (body) => ["tests/a_test.cpp", `namespace {\nTEST(Shop, A) {\n${body}\n}\n}\n`];
const catch2 = (body) => ["tests/a_test.cpp", `TEST_CASE("a", "[shop]") {\n  SECTION("b") {\n${body}\n  }\n}\n`];
const unity = (body) => ["tests/a_test.c", `static void a(void) {\n${body}\n}\nint main(void) { RUN_TEST(a); }\n`];
const doubts = (wrap, before, after) => doubtsOf(...wrap(before), wrap(after)[1]);

test.for([
  [gtest, "EXPECT_EQ(f(2), 4);", "EXPECT_GE(f(2), 4);"],
  [gtest, 'EXPECT_EQ(f(2), 4) << "why" << 2;', "if (g()) EXPECT_EQ(f(2), 4);"],
  [gtest, "EXPECT_EQ(f(2), 4);", "#ifdef SLOW\nEXPECT_EQ(f(2), 4);\n#endif"],
  [gtest, "EXPECT_EQ(f(2), 4);", 'if (f(2) != 4) GTEST_SKIP() << "why";\nEXPECT_EQ(f(2), 4);'],
  [gtest, "EXPECT_NEAR(f(2), 4, 0.01);", "EXPECT_NEAR(f(2), 4, 0.5);"],
  [gtest, "EXPECT_THROW(f(0), std::range_error);", "EXPECT_ANY_THROW(f(0));"],
  [gtest, "EXPECT_THAT(f(2), ElementsAre(1));\nEXPECT_TRUE(g());", "EXPECT_TRUE(g());"],
  [gtest, "for (int n : {1, 2}) EXPECT_TRUE(f(n));", "for (int n : {1}) EXPECT_TRUE(f(n));"],
  [catch2, "REQUIRE(f(2) == 4);", "REQUIRE(f(2) > 0);"],
  [catch2, "CHECK(f(2) == 4);\nCHECK_FALSE(g());", "CHECK(f(2) == 4);"],
  [unity, "TEST_ASSERT_EQUAL_INT(4, f(2));", "TEST_ASSERT_TRUE(f(2) >= 4);"],
])("%# is weakened one way and kept the other", async ([wrap, strict, weak]) => {
  expect(await doubts(wrap, strict, weak), strict).toEqual(["fewer-assertions"]);
  expect(await doubts(wrap, weak, strict), strict).toEqual([]);
});

test.for([
  [gtest, "EXPECT_EQ(f(2), 4);", 'auto got = f(2);\nASSERT_EQ(4, got) << "why";'],
  [catch2, "CHECK(f(2) == 4);", 'INFO("why");\nREQUIRE(f(2) == 4);'],
  [unity, "TEST_ASSERT_EQUAL_INT(4, f(2));", 'TEST_ASSERT_EQUAL_INT_MESSAGE(4, f(2), "why");'],
])("%# says the same in other words", async ([wrap, before, after]) => {
  expect(await doubts(wrap, before, after), after).toEqual([]);
});

test("an assertion that the test file defines away asserts nothing", async () => {
  const [path, text] = gtest("EXPECT_EQ(f(2), 4);");
  expect(await doubtsOf(path, text, `#define EXPECT_EQ(a, b)\n${text}`)).toEqual(["fewer-assertions"]);
});
