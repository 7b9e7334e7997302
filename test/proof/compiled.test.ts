// Changed code that the usual command does not compile.
import { describe, expect, test } from "vitest";
import { tempRepo } from "../support/repo.js";
import { CARGO_TOML, GO_MOD, needsProgram } from "../support/temp-project.js";

const codes = (notices) => notices.map(({ code }) => code);
const goTest = (name, check) =>
  `package shop\nimport "testing"\nfunc Test${name}(t *testing.T) { if ${check} { t.Fatal() } }\n`;

describe("Go", () => {
  const rate = (constraint, value) => `//go:build ${constraint}\n\npackage shop\nconst Rate = ${value}\n`;
  const SHOP = {
    ...GO_MOD,
    "name.go": 'package shop\nconst Name = "shop"\n',
    "name_test.go": goTest("Name", 'Name == ""'),
  };

  test("code behind a tag is tested with that tag", async (context) => {
    needsProgram(context, "go");
    await using repo = tempRepo({
      ...SHOP,
      "rate.go": rate("exact", 5),
      "rate_test.go": `//go:build exact\n\n${goTest("Rate", "Rate != 5")}`,
    });
    expect(await repo.verify({ "rate.go": rate("exact", 4) })).toMatchObject({
      verdict: "FAIL",
      tests: { broken: ["rate_test.go::TestRate"] },
    });
    expect(await repo.verify({ "rate.go": rate("exact", "2 + 3") })).toMatchObject({
      verdict: "NO_REGRESSION",
      not_run: [],
    });
  });

  test("code for another platform is not run, and alone gives no verdict", async (context) => {
    needsProgram(context, "go");
    await using repo = tempRepo({ ...SHOP, "rate.go": rate("plan9", 5) });
    const alone = await repo.verify({ "rate.go": rate("plan9", 4) });
    expect([alone.verdict, codes(alone.reasons)]).toEqual(["INCONCLUSIVE", ["not-compiled"]]);
    expect(
      await repo.verify({ "rate.go": rate("plan9", 4), "name.go": 'package shop\nconst Name = "till"\n' }),
    ).toMatchObject({
      verdict: "NO_REGRESSION",
      assurance: "ASSURANCE_PARTIAL",
      not_run: [{ what: "rate.go" }],
    });
  });

  test("a package that fails after its tests is broken, even beside an old failure", async (context) => {
    needsProgram(context, "go");
    const main =
      'package shop\nimport ("os"; "testing")\nfunc TestMain(m *testing.M) { os.Exit(m.Run() + len(Name) - 4) }\n';
    await using repo = tempRepo({ ...SHOP, "main_test.go": main, "old/old_test.go": goTest("Old", "true") });
    expect((await repo.verify({ "name.go": 'package shop\nconst Name = "shops"\n' })).verdict).toBe("FAIL");
  });

  test("one command for a workspace names each test by its file", async (context) => {
    needsProgram(context, "go");
    await using repo = tempRepo({
      "repopilot.yaml": "test: go test ./a/... ./b/...\n",
      "go.work": "go 1.21\nuse (\n./a\n./b\n)\n",
      "a/go.mod": "module example.com/lib\ngo 1.21\n",
      "a/name.go": SHOP["name.go"],
      "b/go.mod": "module example.com/app\ngo 1.21\n",
      "b/b_test.go": goTest("Name", 'lib.Name != "shop"').replace('"testing"', '("testing"; lib "example.com/lib")'),
    });
    expect((await repo.verify({ "a/name.go": 'package shop\nconst Name = "till"\n' })).tests.broken).toEqual([
      "b/b_test.go::TestName",
    ]);
  });
});

test("Rust code behind a feature is tested with it, and code for another platform gives no verdict", async (context) => {
  needsProgram(context, "cargo");
  const rate = (value) => `pub const RATE: u32 = ${value};\n`;
  await using repo = tempRepo({
    "Cargo.toml": `${CARGO_TOML["Cargo.toml"]}[features]\nexact = []\n`,
    "src/lib.rs":
      '#[cfg(feature = "exact")]\npub mod exact;\n#[cfg(target_os = "haiku")]\nmod haiku;\n#[test]\nfn plain() {}\n',
    "src/exact.rs": rate(5),
    "src/haiku.rs": rate(5),
    "benches/exact.rs": rate(5),
    "tests/exact.rs": '#![cfg(feature = "exact")]\n#[test]\nfn rate() { assert_eq!(shop::exact::RATE, 5); }\n',
  });
  expect((await repo.verify({ "src/exact.rs": rate(4) })).tests.broken).toEqual(["tests/exact.rs::rate"]);
  expect(await repo.verify({ "src/exact.rs": rate("2 + 3") })).toMatchObject({ verdict: "NO_REGRESSION", not_run: [] });
  expect((await repo.verify({ "benches/exact.rs": rate(4) })).verdict).toBe("NO_REGRESSION");
  expect(codes((await repo.verify({ "src/haiku.rs": rate(4) })).reasons)).toEqual(["not-compiled"]);
});
