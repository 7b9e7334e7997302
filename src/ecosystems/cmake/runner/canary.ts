import { byName } from "../../../syntax/terms.js";
import { namedTestsIn, SOURCE, titledTestsIn } from "../sources.js";

const both = (names: string) => names.replace(/\w+/g, "EXPECT_$& ASSERT_$&");

/** With these arguments, each fails. */
const FAILING = byName({
  [`${both("EQ GT GE")} CHECK_EQ REQUIRE_EQ TEST_ASSERT_EQUAL TEST_ASSERT_EQUAL_INT TEST_ASSERT_EQUAL_UINT`]: "(1, 2)",
  [both("NE LT")]: "(1, 1)",
  [both("LE")]: "(2, 1)",
  [both("DOUBLE_EQ")]: "(1.0, 2.0)",
  [both("NEAR")]: "(1.0, 2.0, 0.5)",
  [`${both("STREQ")} TEST_ASSERT_EQUAL_STRING`]: '("a", "b")',
  [`${both("TRUE")} CHECK REQUIRE TEST_ASSERT TEST_ASSERT_TRUE`]: "(1 == 2)",
  [`${both("FALSE")} CHECK_FALSE REQUIRE_FALSE TEST_ASSERT_FALSE`]: "(1 == 1)",
  TEST_ASSERT_NULL: '("a")',
  TEST_ASSERT_NOT_NULL: "(0)",
});

export async function plantCanary(path: string, text: string, name: string): Promise<string | undefined> {
  if (!SOURCE.test(path)) return undefined;
  const code = text.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, "");
  const used = new Set([...code.matchAll(/\b([A-Z_]+)\s*\(/g)].map(([, macro = ""]) => macro));
  const calls = [...used].flatMap((macro) => (FAILING.has(macro) ? [`${macro}${FAILING.get(macro)};`] : []));
  const testsOf = (head: (own: string) => string, otherwise: string) =>
    (calls.length > 0 ? calls : [otherwise]).map((call, index) => `${head(`${name}${index}`)} { ${call} }\n`);
  if (namedTestsIn(code).length > 0) return `${text}\n${testsOf((own) => `TEST(${name}, ${own})`, "FAIL();").join("")}`;
  if (titledTestsIn(code).length > 0)
    return `${text}\n${testsOf((own) => `TEST_CASE("${own}")`, 'FAIL("");').join("")}`;
  // Unity's tests are listed by hand.
  const [main, first] = [text.search(/^int\b[^;{}()]*\bmain\s*\(/m), text.search(/^[ \t]*RUN_TEST\(/m)];
  if (main < 0 || first < main) return undefined;
  const tests = testsOf((own) => `static void ${own}(void)`, "TEST_FAIL();");
  const runs = tests.map((_, index) => `RUN_TEST(${name}${index});\n`);
  return [text.slice(0, main), ...tests, text.slice(main, first), ...runs, text.slice(first)].join("");
}
