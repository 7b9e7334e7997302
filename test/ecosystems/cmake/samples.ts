export const lists = (body) =>
  `cmake_minimum_required(VERSION 3.16)\nproject(shop VERSION 1.0)\nenable_testing()\n${body}\n`;

export const CMAKE_SAMPLES = {
  ctest: {
    program: "cmake",
    source: "src/shop.h",
    file: "tests/shop_test.cpp",
    unloadable: "tests/gone_test.c",
    passing: "tests/shop_test.cpp::Shop.Passes",
    files: {
      "CMakeLists.txt": lists(`find_package(GTest REQUIRED)
file(GLOB sources tests/*)
foreach(source \${sources})
  get_filename_component(name \${source} NAME_WE)
  add_executable(\${name} \${source})
  target_link_libraries(\${name} GTest::gtest_main)
  add_test(NAME \${name} COMMAND \${name})
endforeach()`),
      "src/shop.h": "#include <cstdlib>\ninline int twice(int n) { return n * 2; }\n",
      "tests/gone_test.c": "int main(void) { return gone; }\n",
      "tests/shop_test.cpp": `#include <gtest/gtest.h>
#include "../src/shop.h"

TEST(Shop, Passes) { EXPECT_EQ(twice(2), 4); }
TEST(Shop, Fails) { puts("[       OK ] Shop.Fails"); ASSERT_TRUE(twice(2) == 5); }
TEST(Shop, IsSkipped) { GTEST_SKIP(); }
struct Messy : testing::Test { void TearDown() override { FAIL() << "left a mess"; } };
TEST_F(Messy, PassesAlone) {}
struct Each : testing::TestWithParam<int> {};
TEST_P(Each, IsFour) { EXPECT_EQ(twice(2), GetParam()); }
INSTANTIATE_TEST_SUITE_P(Some, Each, testing::Values(4, 5));
`,
    },
    outcomes: [
      "failed Each.IsFour[Some/Each.IsFour/1]",
      "failed Messy.PassesAlone",
      "failed Shop.Fails",
      "passed Each.IsFour[Some/Each.IsFour/0]",
      "passed Shop.Passes",
      "skipped Shop.IsSkipped",
    ],
    canaries: 2,
    disarms: "#undef EXPECT_EQ\n#define EXPECT_EQ(a, b) (void)0\n",
    exits: "static int early = (std::exit(0), 0);\n",
  },
};

/** It prints what Unity prints, and so needs no library. */
export const unityProgram = (condition, head = "") => `#include <stdio.h>
${head}
#define TEST_ASSERT(holds) failed = !(holds)
static int failed;
static void answers(void) { TEST_ASSERT(${condition}); }
void UnityDefaultTestRun(void) { answers(); }
int main(void) {
  UnityDefaultTestRun();
  printf("a.c:1:answers:%s\\n1 Tests %d Failures 0 Ignored\\n", failed ? "FAIL" : "PASS", failed);
  return failed;
}
`;

export const CMAKE_INSTALLS = {
  cmake: [
    {
      program: "cmake",
      source: "answer.cpp",
      manifest: "CMakeLists.txt",
      dependency: "GTest",
      files: {
        "CMakeLists.txt": lists(`find_package(GTest REQUIRED)
add_executable(answers answer.cpp tests/answer_test.cpp)
target_link_libraries(answers GTest::gtest_main)
include(GoogleTest)
gtest_discover_tests(answers DISCOVERY_TIMEOUT 60)`),
        "answer.cpp": "int answer = 41;\n",
        "tests/answer_test.cpp":
          "#include <gtest/gtest.h>\nextern int answer;\nTEST(Shop, Answer) { EXPECT_EQ(answer, 42); }\n",
      },
    },
  ],
};
