import { shellLine } from "../../../core/shell.js";
import { BUILD_CACHE, type DetectableManager } from "../../../environments/package-manager.js";
import { joinToolchains, provideTool } from "../../../environments/toolchains/provide.js";
import { likelyVersion, meets, seriesOf } from "../../../environments/toolchains/versions.js";
import { textsOf } from "../../../git/tree-files.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { JDK, javaHome, pinnedJdk, SHORT_LIVED, trustOptions } from "../jdk.js";
import { dependenciesIn, isBuildFile, scriptIn, steeringOf } from "./scripts.js";
import { GRADLE, gradleRequirements, namedJdk, runningJdk } from "./toolchain.js";

const SEALED = `${INSIDE.environment}/gradle`;
const HOME_OF_TESTS = `${BUILD_CACHE}/gradle`;
export const RESOLVE = ["sh", `${INSIDE.assets}/jvm/gradle-resolve.sh`, SEALED];
/** Nothing is taken from an earlier build, and nothing outlives this one. */
export const ONE_BUILD = [
  "--no-daemon",
  "--no-build-cache",
  "--continue",
  "--console=plain",
  "-Dorg.gradle.configuration-cache=false",
  "-Dorg.gradle.unsafe.configuration-cache=false",
  "-Dorg.gradle.unsafe.isolated-projects=false",
  "-Dorg.gradle.logging.level=lifecycle",
  "-Pkotlin.compiler.execution.strategy=in-process",
];

export const gradle: DetectableManager = {
  name: "gradle",
  ecosystem: "jvm",
  isManifest: isBuildFile,
  installInputs: steeringOf,
  dependencies: dependenciesIn,

  async detect(files) {
    const script = scriptIn(files, "build") ?? scriptIn(files, "settings");
    return script && `${script} is there`;
  },

  async recipe(files, host) {
    const tool = await provideTool(host, GRADLE, await gradleRequirements(files));
    const paths = files.paths.filter(isBuildFile).sort((a, b) => a.length - b.length);
    const scripts = (await textsOf(files, paths)).map(({ path, text }) => ({ path, text: steeringOf(path, text) }));
    const [running, named] = [[...(await pinnedJdk(files)), ...runningJdk(tool.version, scripts)], namedJdk(scripts)];
    const jdk = await provideTool(host, JDK, likelyVersion([...running, ...named]) ? [...running, ...named] : running);
    const other = host.usesImage || meets(jdk.version ?? "", named) ? [] : [await provideTool(host, JDK, named)];
    const tools = [jdk, tool, ...other];
    const image = `gradle:${seriesOf(tool.version ?? "8", 1)}-jdk${seriesOf(jdk.version ?? "21", 1)}`;
    const own = /^org\.gradle\.jvmargs\s*=(.*[^\\\s])\s*$/m.exec((await files.text("gradle.properties")) ?? "")?.[1];
    const options = [
      `-Dorg.gradle.jvmargs=${own?.replace(/\\(.)/g, "$1").trim() ?? "-Xmx1g"} ${SHORT_LIVED}`,
      `-Duser.home=${INSIDE.home}`,
      "-Dorg.gradle.java.installations.auto-download=false",
      ...other.map(({ installation }) => `-Dorg.gradle.java.installations.paths=${installation?.root}`),
      ...trustOptions(jdk),
    ];
    return {
      toolchain: { ...joinToolchains(tools.map(({ toolchain }) => toolchain)), image },
      version: tools.map(({ label }) => label).join(", "),
      tools: [],
      setup: [],
      finish: [
        // For a test command that starts Gradle where no plan can see it.
        `[ -d ${SEALED} ] || ${shellLine(...RESOLVE, "gradle", "test", ...ONE_BUILD)}`,
        shellLine("sh", `${INSIDE.assets}/jvm/gradle-seal.sh`, SEALED, HOME_OF_TESTS, ...ONE_BUILD),
      ],
      builds: [],
      env: { ...javaHome(jdk), GRADLE_OPTS: `${SHORT_LIVED} ${shellLine(...options)}` },
      offlineEnv: { GRADLE_USER_HOME: HOME_OF_TESTS, GRADLE_RO_DEP_CACHE: SEALED },
      path: [],
    };
  },
};
