import { type Command, InvalidArgumentError, Option } from "commander";
import type { App } from "../app/app.js";
import type { ProofOptions } from "../core/proof.js";
import { optionsOpenTo, type ProofFlags, type ProofOption, proofRequestOfFlags } from "../core/proof-options.js";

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

export interface SharedFlags extends ProofFlags {
  allowWrite?: string[];
}

function flagOf({ kind, flag, help }: ProofOption): Option {
  if (kind === "texts") return new Option(flag, `${help} (repeatable)`).argParser(collect);
  if (kind === "seconds") return new Option(flag, help).argParser(seconds);
  // To commander, `--no-download` would turn off an option `download`.
  return Object.assign(new Option(flag, help), { negate: false });
}

/** The options that `verify` and `do` share. */
export function withProofFlags(command: Command): Command {
  command.option("--allow-write <path>", "a file, folder or glob that the patch may change (repeatable)", collect);
  for (const [, option] of optionsOpenTo("command")) command.addOption(flagOf(option));
  return command;
}

export async function readProofFlags(app: App, flags: ProofFlags): Promise<Partial<ProofOptions>> {
  return (await import("../app/proofs/requests.js")).storeProofRequest(app, proofRequestOfFlags(flags));
}
