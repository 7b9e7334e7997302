import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ctest } from "../../../src/ecosystems/cmake/runner/runner.js";
import { needs } from "../../support/needs.js";
import { needsProgram, outcomesOf, tempProject } from "../../support/temp-project.js";
import { lists, unityProgram } from "./samples.js";

describe("what is configuration", () => {
  const BASE = lists("add_library(shop src/a.c)\nadd_executable(t tests/t.c)\nadd_test(NAME t COMMAND t)");
  const steers = async (path, before, after) =>
    (await ctest.configurationIn(path, before)) !== (await ctest.configurationIn(path, after));

  test.each([
    [false, "VERSION 1.0", "VERSION 1.1"],
    [false, "src/a.c", 'src/a.c\n  "src/b.c" # More.\n'],
    [false, /\n/g, "\r\n"],
    [true, "COMMAND t", "COMMAND t --gtest_filter=Some"],
    [true, "tests/t.c", "tests/other.c"],
    [true, "enable_testing()", "#[[\nenable_testing()\n]]"],
    [true, "enable_testing()", "enable_testing()\nadd_compile_definitions(NDEBUG)"],
  ])("%s for %j to %j", async (expected, old, text) => {
    expect(await steers("CMakeLists.txt", BASE, BASE.replace(old, text))).toBe(expected);
  });

  test("a test folder may list one more test, but not change how it is compiled", async () => {
    expect(await steers("tests/CMakeLists.txt", BASE, `${BASE}add_executable(u u.c)\nadd_test(u u)`)).toBe(false);
    expect(await steers("tests/CMakeLists.txt", BASE, `${BASE}target_compile_options(t PRIVATE -w)`)).toBe(true);
  });

  test("a test among the source is, and the code beside it is not", async () => {
    const text = 'int f() { return 1; }\nTEST_CASE("f") {\n  CHECK(f() == 2);\n}\n';
    expect(await steers("src/f.cpp", text, text.replace("== 2", "== 1"))).toBe(true);
    expect(await steers("src/f.cpp", text, text.replace("return 1", "return 2"))).toBe(false);
  });
});

test("the option that builds the tests is turned on, and no other", async () => {
  const options = ["SHOP_BUILD_TESTS", "SHOP_CUDA_TEST", "SHOP_DOCS"].map((name) => `option(${name} "" OFF)`);
  await using project = await tempProject({ "CMakeLists.txt": lists(options.join("\n")) });

  expect((await project.detect()).command.argv.filter((word) => word.startsWith("-D"))).toEqual([
    "-DSHOP_BUILD_TESTS=ON",
  ]);
});

describe("a build from the cache", () => {
  const FILES = {
    "CMakeLists.txt": lists(`enable_language(C)
option(SHOP_WRONG "" OFF)
include_directories(first second)
add_executable(a tests/a.c)
add_executable(b tests/b.c)
target_compile_definitions(a PRIVATE WRONG=$<BOOL:\${SHOP_WRONG}>)
add_test(NAME a COMMAND a)
add_test(NAME b COMMAND b)
add_test(NAME fails COMMAND false)
set_tests_properties(fails PROPERTIES WILL_FAIL ON)`).replace("1.0)", "1.0 LANGUAGES C)"),
    "second/answer.h": "#define ANSWER 42\n",
    "tests/a.c": unityProgram("ANSWER == 42 && !WRONG", "#include <answer.h>"),
    "tests/b.c": unityProgram("1"),
  };
  const WRONG = "#define ANSWER 41\n";

  test.for([
    ["a header of the same size", { "second/answer.h": WRONG }],
    ["a new header that hides another", { "first/answer.h": WRONG }],
    ["an option's default", { "CMakeLists.txt": FILES["CMakeLists.txt"].replace('"" OFF', '"" ON') }],
  ])("sees %s", async ([, changes], context) => {
    needsProgram(context, "cmake");
    await using project = await tempProject(FILES);
    const suite = await project.suite(changes);

    expect(outcomesOf(suite), suite.log).toEqual([
      "failed tests/a.c::answers",
      "passed tests/b.c::answers",
      "skipped (fails)",
    ]);
  });

  test("compiles only what changed, and never runs the base's program in place of one that does not compile", async (context) => {
    needsProgram(context, "cmake");
    await using project = await tempProject(FILES);
    const suite = await project.suite({ "second/answer.h": "#error gone\n", "unused.c": "" }, undefined, {
      changed: ["unused.c"],
    });

    expect(outcomesOf(suite), suite.log).toEqual(["passed tests/b.c::answers", "skipped (fails)"]);
    expect(suite.load_errors).toEqual([{ file: "tests/a.c", message: expect.stringContaining("#error gone") }]);
    expect(suite.log).not.toContain("b.c.o");
    expect(suite.uncompiled).toEqual(["unused.c"]);
  });
});

test.for(["catch2/catch.hpp", "doctest/doctest.h"])(
  "%s gives each test its outcome, and takes canaries",
  async (header, context) => {
    needsProgram(context, "cmake");
    needs(context, existsSync(`/usr/include/${header}`), header);
    const file = "tests/shop.cpp";
    const text = `#include <${header}>\nTEST_CASE("adds, [twice]") { CHECK(1 + 1 == 2); }\nTEST_CASE("fails") { CHECK(1 + 1 == 3); }\n`;
    await using project = await tempProject({
      "CMakeLists.txt": lists("add_executable(shop tests/main.cpp tests/shop.cpp)\nadd_test(NAME shop COMMAND shop)"),
      "tests/main.cpp": `#define CATCH_CONFIG_MAIN\n#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <${header}>\n`,
      [file]: text,
    });
    const whole = await project.suite();
    const selection = { files: [file], ids: [`${file}::adds, [twice]`], canary: "qzjx" };
    const selected = await project.suite({ [file]: await ctest.plantCanary(file, text, "qzjx") }, selection);

    expect(outcomesOf(whole), whole.log).toEqual([`failed ${file}::fails`, `passed ${file}::adds, [twice]`]);
    expect(whole.tests[1].message).toContain("2 == 3");
    expect(outcomesOf(selected).filter((each) => !each.startsWith("skipped"))).toEqual([
      `failed ${file}::qzjx0`,
      `passed ${file}::adds, [twice]`,
    ]);
  },
);
