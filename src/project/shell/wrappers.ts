import { type Call, flagsAndOperands, programOf, textsIn } from "./calls.js";

/** Programs that only start another, with the flags of theirs that take a value. */
const WRAPPERS: ReadonlyArray<readonly [start: RegExp, valued: RegExp]> = [
  [/^(cross-env|env|exec|time|corepack)(?= )/, /^-u$/],
  [/^(npx|pnpx|bunx|(npm|pnpm|yarn) (exec|dlx))(?= )/, /^(-p|--package)$/],
  [/^(uv|poetry|pdm|pipenv) run(?= )/, /^(-p|--(with\S*|python|group|extra|package))$/],
  [
    /^(c8|nyc)(?= (?!report|check-coverage|merge))/,
    /^(-[rxnoc]|--(reporter|exclude|include|lines|branches|functions|statements|reports?-dir|temp-dir\w*|src|config|extension))$/,
  ],
];

/** The call one layer further in, if this is a wrapper or sets a variable. */
export function unwrapped(call: Call): Call | undefined {
  const { words, variables, launcher } = call;
  const [first, ...rest] = words;
  if (!first || rest.length === 0) return undefined;
  if (/^[A-Za-z_]\w*=/.test(first.raw)) return { ...call, variables: [...variables, first], words: rest };
  const dashes = textsIn(words).indexOf("--") + 1;
  if (/^dotenvx?$/.test(programOf(words)) && dashes > 0) {
    return { ...call, launcher: [...launcher, ...words.slice(0, dashes)], words: words.slice(dashes) };
  }
  const line = [programOf(words), ...textsIn(rest)].join(" ");
  for (const [start, valued] of WRAPPERS) {
    const args = words.slice(start.exec(line)?.[0].split(" ").length ?? words.length);
    const [program] = flagsAndOperands(args, valued).operands;
    if (program) return { ...call, words: args.slice(args.indexOf(program)) };
  }
  return undefined;
}
