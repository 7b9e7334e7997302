// Each tool has one set of build files, so that its tests share one sealed environment.
const dependency = (name) => {
  const [group, artifact, version, scope = "compile"] = name.split(":");
  return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version><scope>${scope}</scope></dependency>`;
};
const modulePom = (name, ...dependencies) => `<project><modelVersion>4.0.0</modelVersion>
  <parent><groupId>example</groupId><artifactId>all</artifactId><version>1.0</version></parent>
  <artifactId>${name}</artifactId><dependencies>${dependencies.map(dependency).join("")}</dependencies></project>`;

/** `shop` is on JUnit 5, and `till`, which uses it, on JUnit 4. */
export const POMS = {
  "pom.xml": `<project><modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>all</artifactId><version>1.0</version><packaging>pom</packaging>
  <modules><module>shop</module><module>till</module></modules>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build>
</project>`,
  "shop/pom.xml": modulePom("shop", "org.junit.jupiter:junit-jupiter:5.10.2:test"),
  "till/pom.xml": modulePom("till", "example:shop:1.0", "junit:junit:4.13.2:test"),
};

const script = (...dependencies) => `plugins { id 'java' }
repositories { mavenCentral() }
dependencies { ${dependencies.join("; ")} }
`;

const SCRIPTS = {
  "settings.gradle": "include 'shop', 'till'\n",
  "shop/build.gradle": `${script(
    "testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'",
    "testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.2'",
  )}test { useJUnitPlatform() }\n`,
  "till/build.gradle": script("implementation project(':shop')", "testImplementation 'junit:junit:4.13.2'"),
};

export const SHOP = "shop/src/main/java/shop/Shop.java";
export const TILL_TEST = "till/src/test/java/till/TillTest.java";
const SHOP_TEST = "shop/src/test/java/shop/ShopTest.java";

export const tillTest = (members) => `package till;
import static org.junit.Assert.*;
import org.junit.*;
public class TillTest {
${members}
}
`;

const contract = (buildFiles) => ({
  program: "javac",
  source: SHOP,
  file: SHOP_TEST,
  unloadable: TILL_TEST,
  // The tests of a module are compiled together.
  unloaded: "till",
  passing: `${SHOP_TEST}::passes`,
  files: {
    ...buildFiles,
    [SHOP]: "package shop;\npublic class Shop {\n  public static int twice(int n) { return n * 2; }\n}\n",
    [TILL_TEST]: tillTest("@Test public void loads() { gone(); }"),
    [SHOP_TEST]: `package shop;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisplayName("The shop")
class ShopTest {
  static final int FOUR = Shop.twice(2);
  @Test @DisplayName("it passes") void passes() { assertEquals(4, FOUR); }
  @Test void fails() { assertTrue(FOUR == 5); }
  @Test @Disabled void isSkipped() {}
  @ParameterizedTest @ValueSource(ints = {4, 5}) void each(int n) { assertEquals(n, FOUR); }
  @Nested class Teardown {
    @AfterEach void mess() { throw new IllegalStateException("left a mess"); }
    @Test void passesAlone() {}
  }
}
`,
  },
  outcomes: [
    "failed Teardown::passesAlone",
    "failed each[2]",
    "failed fails",
    "passed each[1]",
    "passed passes",
    "skipped isSkipped",
  ],
  canaries: 2,
  exits: (source) => source.replace("public static", "static { System.exit(0); } $&"),
});

export const JVM_SAMPLES = { mvn: contract(POMS), gradle: contract(SCRIPTS) };

const installs = (buildFiles, manifest) => ({
  program: "javac",
  source: SHOP,
  manifest,
  dependency: "junit",
  files: {
    ...buildFiles,
    [SHOP]: "package shop;\npublic class Shop { public static int answer = 41; }\n",
    [TILL_TEST]: tillTest("@Test public void answer() { assertEquals(42, shop.Shop.answer); }"),
  },
});

export const JVM_INSTALLS = {
  maven: [installs(POMS, "till/pom.xml")],
  gradle: [installs(SCRIPTS, "till/build.gradle")],
};
