import type { Wrapper } from "../ecosystem.js";
import { type Call, flagsAndOperands, programOf, summaryOf, textsIn } from "./calls.js";

/** The call one layer further in, if this is a wrapper or sets a variable. */
export function unwrapped(call: Call, wrappers: readonly Wrapper[]): Call | undefined {
  const { words, variables } = call;
  const [first, ...rest] = words;
  if (!first || rest.length === 0) return undefined;
  if (/^[A-Za-z_]\w*=/.test(first.raw)) return { ...call, variables: [...variables, first], words: rest };
  for (const { start, valued, coverageGate } of wrappers) {
    const args = words.slice(start.exec(summaryOf(words))?.[0].split(" ").length ?? words.length);
    const [program] = flagsAndOperands(args, valued).operands;
    if (!program) continue;
    const own = textsIn(args.slice(0, args.indexOf(program)));
    const gate = own.some((flag) => coverageGate?.test(flag)) && [programOf(words), ...own].join(" ");
    return { ...call, words: args.slice(own.length), coverageGate: gate || call.coverageGate };
  }
  return undefined;
}
