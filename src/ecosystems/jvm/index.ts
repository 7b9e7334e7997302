import { isWithin } from "../../core/paths.js";
import type { TreeFiles } from "../../git/tree-files.js";
import type { Ecosystem } from "../../project/ecosystem.js";
import { programOf } from "../../project/shell/calls.js";
import { gradle } from "./gradle/manager.js";
import { gradleTest } from "./gradle/runner.js";
import { isBuildFile, scriptIn } from "./gradle/scripts.js";
import { maven } from "./maven/manager.js";
import { isPom, modulesOf } from "./maven/pom.js";
import { mavenTest } from "./maven/runner.js";
import { jvmMutation } from "./mutation.js";
import { LIBRARY_SETTINGS } from "./settings.js";
import { jvmSyntax } from "./syntax/index.js";
import { TEST_SOURCES } from "./test-classes.js";

const BUILD_TOOL = /^(mvn[wd]?|gradlew?)$/;
const BUILD_FILE = /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/;

async function holds(files: TreeFiles, outer: string, inner: string): Promise<boolean> {
  // A build below a source folder is a test's fixture or a template.
  if (/(^|\/)(src\/|buildSrc$)/.test(inner.slice(outer.length))) return true;
  if ((await modulesOf(files, outer)).some(({ folder }) => folder !== outer && isWithin(inner, folder))) return true;
  const settings = await files.text(scriptIn(files, "settings", outer) ?? "");
  if (settings === undefined || !(scriptIn(files, "build", inner) ?? scriptIn(files, "settings", inner))) return false;
  // One with settings of its own is another build, unless it only supplies this one's plugins.
  return !scriptIn(files, "settings", inner) || /build-logic|conventions|(^|\/)gradle\//.test(inner);
}

export const jvm: Ecosystem = {
  name: "jvm",
  files: {
    extensions: ["java", "kt", "groovy", "scala"],
    manifest: BUILD_FILE,
    testSupport: TEST_SOURCES,
    settings: BUILD_FILE,
    otherRunnersSettings: LIBRARY_SETTINGS,
    caseSuffix: /(\[.*\])?( #\d+)?$/s,
  },
  managers: [maven, gradle],
  install: {
    registries: {
      homeFiles: [
        [".m2/settings.xml"],
        [".m2/settings-security.xml"],
        ...["gradle.properties", "init.gradle", "init.gradle.kts", "init.d"].map(
          (name) => [`.gradle/${name}`] as const,
        ),
      ],
      systemFiles: ["/etc/maven/settings.xml"],
    },
  },
  runners: [mavenTest, gradleTest],
  commands: {
    programs: BUILD_TOOL,
    purposes: [["lint", /^mvnw? (-\S+ )*(spotless|checkstyle|pmd|spotbugs|ktlint):\S+$/]],
    async reads({ words }, files) {
      if (!BUILD_TOOL.test(programOf(words))) return undefined;
      return { paths: files.paths.filter(programOf(words).startsWith("mvn") ? isPom : isBuildFile), commands: "" };
    },
  },
  packages: { holds },
  failures: {
    assertion: /Assertion\w*Error|ComparisonFailure|\bexpected:? ?</,
    missingDependency: /Cannot access \S+ \(.*\) in offline mode|No cached version .*available for offline mode/,
  },
  syntax: jvmSyntax,
  mutation: jvmMutation,
};
