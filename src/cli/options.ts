import { type Command, InvalidArgumentError } from "commander";
import type { App } from "../app/app.js";
import type { ProofOptions } from "../core/proof.js";

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function amount(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number, 0 or more.");
}

export function count(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

export function seconds(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds, more than 0.");
}

export const RUN_ARGUMENT = ["[id]", "a run's ID, its first characters, or `last`", "last"] as const;

export interface ProofFlags {
  expectFix?: string[];
  requireFix?: boolean;
  allowWrite?: string[];
  allowNewDependencies?: boolean;
  testTimeout?: number;
  sandbox?: string;
  check?: string[];
  hiddenTests?: string;
  deep?: boolean;
  deepSeconds?: number;
}

/** The options that `verify` and `do` share. */
export function withProofFlags(command: Command): Command {
  return command
    .option("--expect-fix <test>", "this test must fail on the base and pass with the patch (repeatable)", collect)
    .option("--require-fix", "some test must fail on the base and pass with the patch")
    .option("--allow-write <path>", "a file, folder or glob that the patch may change (repeatable)", collect)
    .option("--allow-new-dependencies", "install the dependencies that the patch declares")
    .option("--check <command>", "a lint or type command that the patch must not break (repeatable)", collect)
    .option("--hidden-tests <dir>", "tests that run last, and that no agent sees")
    .option("--deep", "also find the changed lines that no test proves or runs")
    .option("--deep-seconds <seconds>", "the time budget of --deep (default: 300)", seconds)
    .option("--test-timeout <seconds>", "the limit for one suite (default: 900)", seconds)
    .option("--sandbox <name>", "bubblewrap, docker or seatbelt (default: the platform's own)");
}

export async function readProofFlags(app: App, flags: ProofFlags): Promise<Partial<ProofOptions>> {
  const hidden = flags.hiddenTests;
  return {
    expect_fix: flags.expectFix,
    require_fix: flags.requireFix,
    allow_new_dependencies: flags.allowNewDependencies,
    test_timeout_seconds: flags.testTimeout,
    sandbox: flags.sandbox,
    checks: flags.check,
    deep: flags.deepSeconds === undefined ? flags.deep : true,
    deep_seconds: flags.deepSeconds,
    hidden_tests_sha256:
      hidden === undefined
        ? undefined
        : await (await import("../app/proofs/hidden-tests.js")).storeHiddenTests(app, hidden),
  };
}
