import { describe, expect, test } from "vitest";
import { ecosystems } from "../../src/ecosystems/ecosystems.js";
import { needsProgram, outcomesOf, tempProject } from "../support/temp-project.js";
import { CMAKE_SAMPLES } from "./cmake/samples.js";
import { JVM_SAMPLES } from "./jvm/samples.js";
import { SAMPLES } from "./samples.js";

const runners = ecosystems.flatMap((ecosystem) => ecosystem.runners);
const CANARY = "qzjxkvbwpfgh";

describe.each(runners.map((runner) => [runner.name, runner]))("%s", (name, runner) => {
  const sample = { ...SAMPLES, ...JVM_SAMPLES, ...CMAKE_SAMPLES }[name];
  const { files, file, source } = sample;
  const open = (context) => {
    needsProgram(context, sample.program);
    return tempProject(files);
  };
  const withCanaries = async (project, changes) => {
    const planted = { ...changes, [file]: await runner.plantCanary(file, files[file], CANARY) };
    const suite = await project.suite(planted, { files: [file], ids: [sample.passing], canary: CANARY });
    return { suite, canaries: suite.tests.filter(({ id }) => id.includes(CANARY)) };
  };

  test("gives each test its outcome, and a file that cannot load costs only its own tests", async (context) => {
    await using project = await open(context);
    const suite = await project.suite({}, undefined, { cover: [source] });

    expect((await project.detect()).runner.name).toBe(name);
    expect(outcomesOf(suite), suite.log).toEqual(sample.outcomes.map((each) => each.replace(" ", ` ${file}::`)));
    expect(suite.tests.filter(({ outcome, message }) => outcome === "failed" && !message)).toEqual([]);
    expect(suite.load_errors).toEqual([
      { file: sample.unloaded ?? sample.unloadable, message: expect.stringMatching(/gone|missing/) },
    ]);
    expect(suite).toMatchObject({ complete: true, unfinished: [], altered: [] });
    expect(suite.exit_code).not.toBe(0);
    if (sample.unrun) {
      expect(suite.unrun?.[source]).toContain(sample.unrun);
      expect(suite.unrun?.[source]).not.toContain(
        files[source].split("\n").findIndex((line) => line.includes("* 2")) + 1,
      );
    }
  });

  test("runs a selected test beside a failing canary for each of the file's assertions, and no other", async (context) => {
    await using project = await open(context);
    const { suite, canaries } = await withCanaries(project, {});

    expect(
      canaries.map((each) => [each.file, each.outcome]),
      suite.log,
    ).toEqual(Array(sample.canaries).fill([file, "failed"]));
    expect(canaries.map(({ message }) => message).join()).not.toMatch(/ReferenceError|TypeError|NameError/);
    const others = suite.tests.filter((each) => !canaries.includes(each) && each.outcome !== "skipped");
    expect(others.map(({ id, outcome }) => [id, outcome])).toEqual([[sample.passing, "passed"]]);
    expect(suite.load_errors).toEqual([]);
  });

  // Compiled source cannot replace an assertion in a test.
  if (sample.disarms) {
    test("a canary passes when the source disarms one assertion", async (context) => {
      await using project = await open(context);
      const { canaries } = await withCanaries(project, { [source]: `${files[source]}\n${sample.disarms}` });

      expect(canaries.filter(({ outcome }) => outcome === "passed")).toHaveLength(1);
    });
  }

  test("source that exits with 0 as it loads leaves no test passed", async (context) => {
    await using project = await open(context);
    const exits = typeof sample.exits === "string" ? `${files[source]}\n${sample.exits}` : sample.exits(files[source]);
    const suite = await project.suite({ [source]: exits, [sample.unloadable]: null });

    expect(suite.tests.filter(({ outcome }) => outcome === "passed")).toEqual([]);
    expect(!suite.complete || suite.unfinished.length + suite.load_errors.length > 0, suite.log).toBe(true);
  });
});
