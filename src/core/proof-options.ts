// What a caller may ask of a proof. The command's flags, the HTTP bodies, the MCP arguments and the library's options
// are all made from this table, so a new option is an entry here and its use. It is plain data, since `--help` reads it
// and must not wait for zod: `proof-schema.ts` makes the schema of it.

export interface OptionValues {
  switch: boolean;
  text: string;
  /** Its flag may be repeated. */
  texts: string[];
  seconds: number;
}

export type Face = "command" | "library" | "http" | "mcp";

export interface ProofOption {
  kind: keyof OptionValues;
  /** In camel case, it is also the option's name in the library. */
  flag: `--${string}`;
  help: string;
  /** The servers whose callers may not set it, and why. */
  closed?: { to: readonly Face[]; why: string };
}

/** The keys are the names in HTTP, in MCP and in a stored run. */
export const PROOF_OPTIONS = {
  expect_fix: {
    kind: "texts",
    flag: "--expect-fix <test>",
    help: "a test, as FILE::NAME, that must fail on the base and pass with the patch",
  },
  require_fix: {
    kind: "switch",
    flag: "--require-fix",
    help: "some test must fail on the base and pass with the patch",
  },
  affected: {
    kind: "switch",
    flag: "--affected",
    help: "run only the tests that the patch can reach, for partial assurance",
  },
  fail_fast: {
    kind: "switch",
    flag: "--fail-fast",
    help: "run the likeliest tests first, and end if one of them is broken",
  },
  fresh: {
    kind: "switch",
    flag: "--fresh",
    help: "run the tests even if the store has a verdict on the same trees",
  },
  allow_new_dependencies: {
    kind: "switch",
    flag: "--allow-new-dependencies",
    help: "install the dependencies that the patch declares",
    closed: { to: ["mcp"], why: "An agent may not loosen the proof of its own patch." },
  },
  no_download: {
    kind: "switch",
    flag: "--no-download",
    help: "install no toolchain or server from conda-forge",
  },
  test_command: {
    kind: "text",
    flag: "--test <command>",
    help: "the test command, in place of the detected or configured one",
    closed: { to: ["http", "mcp"], why: "A caller may not choose the tests of its own patch." },
  },
  checks: {
    kind: "texts",
    flag: "--check <command>",
    help: "a lint or type command that the patch must not break",
    closed: { to: ["http", "mcp"], why: "A person who approves a patch would run a command that they never saw." },
  },
  hidden_tests: {
    kind: "text",
    flag: "--hidden-tests <dir>",
    help: "tests that run last, and that no agent sees",
    closed: { to: ["http", "mcp"], why: "It reads a folder of the server's machine." },
  },
  deep: {
    kind: "switch",
    flag: "--deep",
    help: "also show what the patch does differently, and what no test would notice",
  },
  deep_seconds: {
    kind: "seconds",
    flag: "--deep-seconds <seconds>",
    help: "the time budget of a deep proof, which it implies (default: 300)",
  },
  test_timeout_seconds: {
    kind: "seconds",
    flag: "--test-timeout <seconds>",
    help: "the limit for one suite (default: it follows the baseline and the progress)",
    closed: { to: ["mcp"], why: "An agent may not loosen the proof of its own patch." },
  },
  sandbox: {
    kind: "text",
    flag: "--sandbox <name>",
    help: "bubblewrap, docker or seatbelt (default: the platform's own)",
    closed: { to: ["http", "mcp"], why: "Whoever starts the server chooses its isolation." },
  },
} as const;

type Table = typeof PROOF_OPTIONS;
export type OptionName = keyof Table;
export type OptionValue<Name extends OptionName> = OptionValues[Table[Name]["kind"]];

export type OpenTo<F extends Face> = {
  [Name in OptionName]: Table[Name] extends { closed: { to: readonly (infer Closed)[] } }
    ? F extends Closed
      ? never
      : Name
    : Name;
}[OptionName];

export type ProofRequest<F extends Face = "command"> = { [Name in OpenTo<F>]?: OptionValue<Name> };

type CamelCase<Flag> = Flag extends `${infer Name} ${string}`
  ? CamelCase<Name>
  : Flag extends `--${infer Name}`
    ? CamelCase<Name>
    : Flag extends `${infer Head}-${infer Rest}`
      ? `${Head}${Capitalize<CamelCase<Rest>>}`
      : Flag;

/** The options as commander and the library name them: `testTimeout` for `--test-timeout`. */
export type ProofFlags = { [Name in OptionName as CamelCase<Table[Name]["flag"]>]?: OptionValue<Name> };

export function optionsOpenTo(face: Face): [string, ProofOption][] {
  return Object.entries<ProofOption>(PROOF_OPTIONS).filter(([, { closed }]) => !closed?.to.includes(face));
}

export function camelCaseOf({ flag }: ProofOption): string {
  return flag.replace(/^--| .*/g, "").replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** Of all that a server's caller sent, the options that it may set. */
export function proofRequestIn<F extends Face>(face: F, given: ProofRequest<F>): ProofRequest<F> {
  const open = new Set(optionsOpenTo(face).map(([name]) => name));
  return Object.fromEntries(Object.entries(given).filter(([name]) => open.has(name))) as ProofRequest<F>;
}

export function proofRequestOfFlags(flags: ProofFlags): ProofRequest {
  const values = new Map(Object.entries(flags));
  return Object.fromEntries(optionsOpenTo("command").map(([name, option]) => [name, values.get(camelCaseOf(option))]));
}
