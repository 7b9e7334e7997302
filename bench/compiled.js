// What a warm proof costs beside a project's own incremental test command. Usage: compiled.js [maven] [cmake]
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { BIN, median, timed } from "./support/timing.js";

const ROUNDS = 3;
const [FILES, TESTS_IN_EACH, STEPS_IN_A_TEST] = [4, 10, 20_000_000];
const scratch = mkdtempSync(join(tmpdir(), "repopilot-compiled-"));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const each = (make) => Object.fromEntries(times(FILES, make));
const work = `for (long i = 0; i < ${STEPS_IN_A_TEST}; i++) n = (n * 31 + i) % 1000003; return n;`;

/** `source` has a bug in `half`, which one test shows. The other tests compute. */
const PROJECTS = {
  maven: {
    command: `mvn -q -B -Dmaven.repo.local=${join(scratch, "repository")} test`,
    source: ["src/main/java/Half.java", (body) => `class Half { static int of(int n) { return ${body}; } }\n`],
    files: {
      "pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build></project>`,
      "src/test/java/HalfTest.java":
        "public class HalfTest { @org.junit.Test public void rounds() { org.junit.Assert.assertEquals(500, Half.of(999)); } }",
      ...each((n) => [`src/main/java/Part${n}.java`, `class Part${n} { static long mix(long n) { ${work} } }`]),
      ...each((n) => {
        const test = (k) =>
          `@org.junit.Test public void mixes${k}() { org.junit.Assert.assertTrue(Part${n}.mix(${k}) >= 0); }`;
        return [
          `src/test/java/Part${n}Test.java`,
          `public class Part${n}Test {\n${times(TESTS_IN_EACH, test).join("\n")}\n}`,
        ];
      }),
    },
  },
  cmake: {
    command: "([ -d build ] || cmake -B build -G Ninja) && cmake --build build && cd build && ctest",
    source: ["src/half.cpp", (body) => `int half(int n) { return ${body}; }\n`],
    files: {
      "CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)\nproject(shop CXX)\nenable_testing()\nfind_package(GTest REQUIRED)
file(GLOB sources src/*.cpp tests/*.cpp)\nadd_executable(tests \${sources})
target_link_libraries(tests GTest::gtest_main)\nadd_test(NAME tests COMMAND tests)\n`,
      "tests/half.cpp": "#include <gtest/gtest.h>\nint half(int);\nTEST(Half, Rounds) { EXPECT_EQ(half(999), 500); }\n",
      ...each((n) => [`src/part${n}.cpp`, `long mix${n}(long n) { ${work} }\n`]),
      ...each((n) => {
        const tests = times(TESTS_IN_EACH, (k) => `TEST(Part${n}, Mixes${k}) { EXPECT_GE(mix${n}(${k}), 0); }\n`);
        return [`tests/part${n}.cpp`, `#include <gtest/gtest.h>\nlong mix${n}(long);\n${tests.join("")}`];
      }),
    },
  },
};

function measure(name) {
  const { command, source, files } = PROJECTS[name];
  const cwd = join(scratch, name);
  const write = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  const edit = (body) => write(source[0], source[1](body));
  const verify = (expected) => {
    const env = { ...process.env, REPOPILOT_HOME: join(scratch, "home") };
    const { stdout, seconds } = timed([process.execPath, BIN, "verify", "--json"], { cwd, env });
    if (JSON.parse(stdout).verdict !== expected) throw new Error(`The verdict was not ${expected}: ${stdout}`);
    return seconds;
  };
  const own = () => {
    const { status, stdout, seconds } = timed(["sh", "-c", command], { cwd });
    if (status !== 0) throw new Error(`The project's own command failed: ${stdout.slice(-500)}`);
    return seconds;
  };
  for (const [path, text] of Object.entries({ ...files, ".gitignore": "build\ntarget\n" })) write(path, text);
  edit("n / 2");
  timed(
    ["sh", "-c", "git init -q && git add -A && git -c user.name=Bench -c user.email=bench@localhost commit -qm Base"],
    { cwd },
  );
  edit("(n + 1) / 2");
  const cold = verify("PASS");
  own();
  const rounds = times(ROUNDS, (round) => {
    edit(`(n + ${round + 1} - ${round}) / 2`);
    const [bare, fix] = [own(), verify("PASS")];
    edit(`(n + ${round} - ${round}) / 2`);
    return [bare, fix, verify("NO_REGRESSION")];
  });
  const [bare, fix, refactor] = times(3, (column) => median(rounds.map((round) => round[column])));
  const beside = (seconds) => `${seconds.toFixed(1)} s, ${(seconds / bare).toFixed(2)}×`;
  console.log(
    `${name}: its own incremental command takes ${bare.toFixed(1)} s, at a load of ${loadavg()[0].toFixed(1)}`,
  );
  console.log(
    `  warm proof of a fix: ${beside(fix)}\n  warm proof of a refactor: ${beside(refactor)}\n  first proof: ${beside(cold)}`,
  );
}

try {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PROJECTS);
  const unknown = names.find((name) => !Object.hasOwn(PROJECTS, name));
  if (unknown) throw new Error(`There is no project called "${unknown}". Choose maven or cmake.`);
  for (const name of names) measure(name);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
