import { shellLine } from "../../../core/shell.js";
import type { DetectableManager } from "../../../environments/package-manager.js";
import { joinToolchains, provideTool } from "../../../environments/toolchains/provide.js";
import { seriesOf } from "../../../environments/toolchains/versions.js";
import { readBack } from "../../../sandbox/read-back.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { JDK, javaHome, SHORT_LIVED, trustOptions } from "../jdk.js";
import { dependenciesOf, isPom, modulesOf, readPom, steeringOf, textOf } from "./pom.js";
import { jdkRequirements, MAVEN, mavenRequirements, pluginRequirements } from "./toolchain.js";

const REPOSITORY = `${INSIDE.environment}/maven`;
export const IN_REPOSITORY = `-Dmaven.repo.local=${REPOSITORY}`;
export const RESOLVE = ["sh", `${INSIDE.assets}/jvm/maven-resolve.sh`];

export const maven: DetectableManager = {
  name: "maven",
  ecosystem: "jvm",

  async detect(files) {
    const testsWithGradle = /^test:.*\bgradlew?\b/m.test((await files.text("repopilot.yaml")) ?? "");
    return files.has("pom.xml") && !testsWithGradle ? "pom.xml is there" : undefined;
  },

  isManifest: (path) => isPom(path) || /(^|\/)\.mvn\/.*\.(xml|config|properties)$/.test(path),
  dependencies: (path, text) => (isPom(path) ? dependenciesOf(readPom(text)) : []),
  installInputs: (path, text) =>
    isPom(path) ? JSON.stringify([steeringOf(readPom(text)), dependenciesOf(readPom(text))]) : text,

  async recipe(files, host) {
    const modules = await modulesOf(files);
    const jdk = await provideTool(host, JDK, await jdkRequirements(files, modules));
    const tool = await provideTool(host, MAVEN, await mavenRequirements(files, modules));
    const image = `maven:${seriesOf(tool.version ?? "3", 2)}-eclipse-temurin-${seriesOf(jdk.version ?? "21", 1)}`;
    const own = modules.map(({ pom, artifact }) => {
      const group = textOf(pom, "groupId") || textOf(pom, "parent", "groupId");
      return `${group.replaceAll(".", "/")}/${artifact}`;
    });
    return {
      toolchain: { ...joinToolchains([jdk.toolchain, tool.toolchain]), image },
      version: `${tool.label}, ${jdk.label}`,
      tools: [],
      setup: [],
      finish: [
        // For a test command that starts Maven where no plan can see it.
        `[ -d ${REPOSITORY} ] || ${shellLine(...RESOLVE, "mvn", IN_REPOSITORY, "test")}`,
        shellLine("sh", `${INSIDE.assets}/jvm/maven-seal.sh`, REPOSITORY, ...own),
      ],
      builds: [],
      env: {
        ...javaHome(jdk),
        MAVEN_OPTS: [IN_REPOSITORY, `-Duser.home=${INSIDE.home}`, SHORT_LIVED, ...trustOptions(jdk)].join(" "),
      },
      offlineEnv: { MAVEN_ARGS: "--offline" },
      path: [],
      askedByInstalled: async (_folder, environment) =>
        pluginRequirements(String((await readBack(environment, "maven/refusals.log")) ?? "")),
    };
  },
};
