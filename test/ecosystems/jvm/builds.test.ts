import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, test } from "vitest";
import { gradleTest } from "../../../src/ecosystems/jvm/gradle/runner.js";
import { maven } from "../../../src/ecosystems/jvm/maven/manager.js";
import { modulesOf } from "../../../src/ecosystems/jvm/maven/pom.js";
import { mavenTest } from "../../../src/ecosystems/jvm/maven/runner.js";
import { jdkRequirements, mavenRequirements, pluginRequirements } from "../../../src/ecosystems/jvm/maven/toolchain.js";
import { reportOfCases } from "../../../src/ecosystems/jvm/test-classes.js";
import { tempRepo } from "../../support/repo.js";
import { needsProgram, outcomesOf, tempProject } from "../../support/temp-project.js";
import { POMS, SHOP, TILL_TEST, tillTest } from "./samples.js";

const filesOf = (texts) => ({
  paths: Object.keys(texts),
  has: (path) => path in texts,
  text: async (path) => texts[path],
});

test("a plug-in's refusal to run names the Maven that it needs, once", () => {
  const line =
    "[ERROR] Failed to execute goal a.b:shop-maven-plugin:5.1.4:make (default) on project shop: The plugin a.b:shop-maven-plugin:5.1.4 requires Maven version 3.9.6 -> [Help 1]\n";
  expect(pluginRequirements(line + line)).toEqual([{ tool: "maven", range: ">=3.9.6", source: "shop-maven-plugin" }]);
});

describe("what is configuration", () => {
  const steers = async (runner, path, before, after) =>
    (await runner.configurationIn(path, before)) !== (await runner.configurationIn(path, after));

  test.each([
    [false, "<version>1.0</version>", "<version>1.1</version><description>New</description>"],
    [false, /\n/g, "\r\n<!-- More. -->"],
    [false, "<plugins>", "<plugins><plugin><artifactId>maven-checkstyle-plugin</artifactId></plugin>"],
    [true, "<plugins>", "<plugins><plugin><artifactId>maven-antrun-plugin</artifactId></plugin>"],
    [true, "<properties>", "<properties><skipTests>true</skipTests>"],
    [true, "<module>till</module>", ""],
    [true, "3.2.5</version>", "3.2.5</version><configuration><excludes>*</excludes></configuration>"],
  ])("in a pom, %s for %j to %j", async (expected, old, text) => {
    expect(await steers(mavenTest, "pom.xml", POMS["pom.xml"], POMS["pom.xml"].replace(old, text))).toBe(expected);
  });

  test("a release changes no dependency, and another version of a library does", () => {
    const of = (text) => maven.dependencies("till/pom.xml", text);
    const pom = POMS["till/pom.xml"];
    expect(of(pom.replaceAll(">1.0<", ">1.1<"))).toEqual(of(pom));
    expect(of(pom.replace("4.13.2", "4.12"))).not.toEqual(of(pom));
  });

  test.each([
    [false, "version = '1.0'\n", "// Released.\r\nversion = '1.1'\r\n"],
    [true, "test { }\n", "test { ignoreFailures = true }\n"],
    [true, "test { exclude '**/Slow*' }\n", "test { exclude '**/*' }\n"],
  ])("in a Gradle script, %s for %j to %j", async (expected, before, after) => {
    expect(await steers(gradleTest, "build.gradle", before, after)).toBe(expected);
  });
});

test("the JDK and Maven are those that the pom, its enforcer and the wrapper allow", async () => {
  const files = filesOf({
    "pom.xml": `<project><properties><level>1.7</level><maven.compiler.source>\${level}</maven.compiler.source></properties>
      <build><rules><requireJavaVersion><version>[1.8,9),[11,)</version></requireJavaVersion></rules></build></project>`,
    ".mvn/wrapper/maven-wrapper.properties":
      "distributionUrl=https\\://example.com/3.9.6/apache-maven-3.9.6-bin.zip\r\n",
  });
  const rangesBy = async (read) => (await read(files, await modulesOf(files))).map(({ range }) => range);

  expect(await rangesBy(jdkRequirements)).toEqual([">=7 <20", ">=8 <9 || >=11"]);
  expect(await rangesBy(mavenRequirements)).toEqual(["^3.9", "3.9.6"]);
});

test("a class that fails before its tests has not loaded, and one that fails after them fails them", async () => {
  const files = filesOf({ "src/test/kotlin/Both.kt": "package shop\nclass Early\nclass Late\n" });
  const one = (className, name, outcome) => ({
    module: "",
    classes: [`shop.${className}`],
    name,
    outcome,
    message: "why",
  });
  const cases = [
    one("Early", "", "failed"),
    one("Late", "adds up()", "passed"),
    one("Late", "executionError", "failed"),
  ];
  const report = await reportOfCases(files, cases);

  expect(outcomesOf(report)).toEqual(["failed src/test/kotlin/Both.kt::Late::adds up"]);
  expect(report.load_errors).toEqual([{ file: "src/test/kotlin/Both.kt", message: "why" }]);
});

test("a Maven module that does not compile fails the tests of those that use it, whatever report is committed", async (context) => {
  needsProgram(context, "javac");
  await using project = await tempProject({ ...POMS, [TILL_TEST]: tillTest("@Test public void adds() {}") });
  const suite = await project.suite({
    [SHOP]: "class Shop { int n = gone; }",
    "till/target/surefire-reports/TEST-till.TillTest.xml":
      '<testsuite><testcase classname="till.TillTest" name="adds"/></testsuite>',
  });

  expect(suite.tests, suite.log).toEqual([]);
  expect(suite.load_errors).toEqual([{ file: "till", message: expect.stringContaining("gone") }]);
});

test("set-up asks the user's Maven mirror, and seals nothing that it could not fill", async (context) => {
  needsProgram(context, "javac");
  const asked = [];
  await using mirror = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  await once(mirror, "listening");
  const url = `http://127.0.0.1:${mirror.address().port}/mirror`;
  await using home = tempRepo({
    ".m2/settings.xml": `<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>${url}</url></mirror></mirrors></settings>`,
  });
  // A build file of its own, so that no other test has set it up.
  const files = { ...POMS, ".mvn/maven.config": "-Dmirrored", [TILL_TEST]: tillTest("") };
  await using project = await tempProject(files, { env: { HOME: home.root } });

  await expect(project.prepared()).rejects.toMatchObject({
    code: "setup-failed",
    message: expect.stringContaining(url),
  });
  expect(asked[0]).toMatch(/^\/mirror\/org\/apache\/maven\/plugins\//);
});
