import { isWithin } from "../../core/paths.js";
import type { TreeFiles } from "../../git/tree-files.js";
import type { Ecosystem } from "../../project/ecosystem.js";
import { programOf } from "../../project/shell/calls.js";
import { maven } from "./maven/manager.js";
import { modulesOf } from "./maven/pom.js";
import { mavenTest } from "./maven/runner.js";
import { LIBRARY_SETTINGS } from "./settings.js";
import { javaSyntax } from "./syntax/index.js";
import { TEST_SOURCES } from "./test-classes.js";

/** A build below a source folder is a test's fixture or a template. */
async function holds(files: TreeFiles, outer: string, inner: string): Promise<boolean> {
  if (/(^|\/)src\//.test(inner.slice(outer.length))) return true;
  return (await modulesOf(files, outer)).some(({ folder }) => folder !== outer && isWithin(inner, folder));
}

export const jvm: Ecosystem = {
  name: "jvm",
  files: {
    extensions: ["java", "kt", "groovy", "scala"],
    manifest: /^pom\.xml$/,
    testSupport: TEST_SOURCES,
    settings: /^pom\.xml$/,
    otherRunnersSettings: LIBRARY_SETTINGS,
    caseSuffix: /(\[.*\])?( #\d+)?$/s,
  },
  managers: [maven],
  install: {
    registries: {
      homeFiles: [[".m2/settings.xml"], [".m2/settings-security.xml"]],
      systemFiles: ["/etc/maven/settings.xml"],
    },
  },
  runners: [mavenTest],
  commands: {
    programs: /^mvn[wd]?$/,
    purposes: [["lint", /^mvnw? (-\S+ )*(spotless|checkstyle|pmd|spotbugs|ktlint):\S+$/]],
    reads: async ({ words }) =>
      /^mvn[wd]?$/.test(programOf(words)) ? { paths: ["pom.xml"], commands: "" } : undefined,
  },
  packages: { holds },
  failures: { missingDependency: /Cannot access \S+ \(.*\) in offline mode/ },
  syntax: javaSyntax,
};
