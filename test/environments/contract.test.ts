// Each package manager installs a real dependency, and the tests must see the copy's code through its links.
import { describe, expect, test } from "vitest";
import { ecosystems } from "../../src/ecosystems/ecosystems.js";
import { CMAKE_INSTALLS } from "../ecosystems/cmake/samples.js";
import { JVM_INSTALLS } from "../ecosystems/jvm/samples.js";
import { CARGO_TOML, GO_MOD, needsProgram, outcomesOf, packageJson, tempProject } from "../support/temp-project.js";

const packageManagers = ecosystems.flatMap(({ managers }) => managers);

const javascript = (manifest, more = {}) => ({
  source: "lib/index.js",
  manifest: "package.json",
  dependency: "is-number",
  files: {
    "package.json": packageJson("node --test", {
      private: true,
      ...manifest,
      dependencies: { "is-number": "7.0.0", lib: "file:./lib", ...manifest.dependencies },
    }),
    "lib/package.json": '{ "name": "lib", "version": "1.0.0" }',
    "lib/index.js": "exports.answer = 41;\n",
    "a.test.js": `const { answer } = require("lib");
require("node:test")("answer", () => require("node:assert").ok(require("is-number")(answer) && answer === 42));`,
    ...more,
  },
});
const python = (pyproject, more = {}) => ({
  program: "python3",
  source: "src/shop/__init__.py",
  manifest: "pyproject.toml",
  dependency: "six",
  files: {
    "pyproject.toml": pyproject,
    "src/shop/__init__.py": "answer = 41\n",
    "tests/test_a.py": "import six, shop\n\ndef test_answer():\n    assert six.PY3 and shop.answer == 42\n",
    ...more,
  },
});
const PEP_621 = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\n';
const FLIT = '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n';

const SAMPLES = {
  ...JVM_INSTALLS,
  ...CMAKE_INSTALLS,
  uv: [
    python(`${PEP_621}description = "x"\n[dependency-groups]\ntests = ["six"]\ndocs = []\n${FLIT}[tool.uv.sources]\n`),
  ],
  poetry: [
    python(
      '[tool.poetry]\nname = "shop"\nversion = "1"\n[tool.poetry.dependencies]\npython = "^3.9"\n' +
        '[tool.poetry.group.test]\noptional = true\n[tool.poetry.group.test.dependencies]\nsix = "*"\n',
    ),
  ],
  // The requirements file installs the project as a copy.
  pip: [
    {
      ...python("", {
        "requirements.txt": "six\n./lib\n",
        "lib/pyproject.toml": `${PEP_621}description = "x"\n${FLIT}`,
        "lib/shop.py": "answer = 41\n",
        "src/shop/__init__.py": null,
      }),
      source: "lib/shop.py",
      manifest: "requirements.txt",
    },
  ],
  npm: [javascript({})],
  bun: [{ ...javascript({}, { "bunfig.toml": "" }), program: "bun" }],
  pnpm: [javascript({ packageManager: "pnpm@10.18.0" })],
  yarn: [
    javascript({}, { "yarn.lock": "" }),
    javascript({ packageManager: "yarn@4.9.2", workspaces: ["lib"], dependencies: { lib: "workspace:*" } }),
  ],
  "go modules": [
    {
      program: "go",
      source: "a.go",
      manifest: "go.mod",
      dependency: "github.com/google/uuid",
      files: {
        ...GO_MOD,
        "a.go": "package shop\n\nconst answer = 41\n",
        "a_test.go":
          'package shop\n\nimport (\n\t"testing"\n\n\t"github.com/google/uuid"\n)\n\nfunc TestAnswer(t *testing.T) {\n\tif uuid.NewString() == "" || answer != 42 {\n\t\tt.Fail()\n\t}\n}\n',
      },
    },
  ],
  cargo: [
    {
      program: "cargo",
      source: "src/lib.rs",
      manifest: "Cargo.toml",
      dependency: "itoa",
      files: {
        "Cargo.toml": `${CARGO_TOML["Cargo.toml"]}[dependencies]\nitoa = "1"\n`,
        "src/lib.rs":
          'pub const ANSWER: u8 = 41;\n#[test]\nfn answer() { assert_eq!(itoa::Buffer::new().format(ANSWER), "42") }\n',
      },
    },
  ],
};

describe.each(packageManagers.map((manager) => [manager.name, manager]))("%s", (name, manager) => {
  test.for(SAMPLES[name])("installs from the base, and tests run the copy's code (%#)", async (sample, context) => {
    const { files, source, manifest } = sample;
    needsProgram(context, sample.program);
    await using project = await tempProject(files);

    expect((await project.detect()).manager).toBe(manager);
    expect(manager.isManifest(manifest)).toBe(true);
    expect(manager.dependencies(manifest, files[manifest]).flatMap(({ imports }) => imports)).toContain(
      sample.dependency,
    );
    const patched = await project.suite({ [source]: files[source].replace("41", "42") });
    expect(outcomesOf(patched), patched.log).toEqual([expect.stringMatching(/^passed /)]);
    // Nothing that the patched run compiled is left for this one.
    expect(outcomesOf(await project.suite())).toEqual([expect.stringMatching(/^failed /)]);
    expect(patched.log).not.toMatch(/Compiling itoa|go: downloading/);
  });
});
