// c8, nyc and Istanbul are taken away from the commands that they measure. What nyc would have loaded stays.
import { joinPaths } from "../../core/paths.js";
import { filesIn, textsOf } from "../../git/tree-files.js";
import type { Follower, Wrapper } from "../../project/ecosystem.js";
import { type Call, programOf, textsIn, valuesOf } from "../../project/shell/calls.js";
import { unwrapped } from "../../project/shell/wrappers.js";
import { settingsNamed } from "./runners/settings.js";

const COVERAGE: readonly Wrapper[] = [
  {
    start: /^(c8|nyc)(?= (?!report|check-coverage|merge))/,
    valued:
      /^(-[rxnocie]|--(reporter|require|exclude|include|lines|branches|functions|statements|reports?-dir|temp-dir\w*|src|config|nycrc-path|extension))$/,
    coverageGate: /^--(check-coverage|100)\b/,
  },
  { start: /^istanbul (cover|test)(?= )/, valued: /^(-[xi]|--(report|dir|root|print|config))$/ },
];

export async function expandCoverage(call: Call, follower: Follower): Promise<Call[] | undefined> {
  const inner = unwrapped(call, COVERAGE);
  if (!inner) return undefined;
  if (programOf(call.words) === "istanbul") {
    // Its own flags may follow the program, whose arguments come after `--`.
    const args = inner.words.slice((textsIn(inner.words).indexOf("--") >>> 0) + 1);
    const node = /\.js$/.test(programOf(inner.words)) ? [{ text: "node", raw: "node" }] : [];
    return follower.call({ ...inner, words: [...node, ...inner.words.slice(0, 1), ...args] });
  }
  if (programOf(call.words) !== "nyc") return follower.call(inner);
  const files = filesIn(follower.files, call.folder);
  const own = call.words.slice(0, -inner.words.length);
  const settings = [
    "package.json",
    ...valuesOf(own, /^--nycrc-path$/).map((path) => joinPaths(path)),
    ...files.paths.filter((path) => /^(\.nycrc(\.\w+)?|nyc\.config\.\w+)$/.test(path)),
  ];
  const modules = [...valuesOf(own, /^(-i|--require)$/), ...(await settingsNamed(files, settings, /^require$/, "nyc"))];
  const flags = modules.filter((name) => /^[\w@./-]+$/.test(name)).map((name) => `--require=${name}`);
  const variable = `NODE_OPTIONS="$NODE_OPTIONS ${flags.join(" ")}"`;
  const hasGate = (await textsOf(files, settings)).some(({ text }) => /check-?coverage["']?\s*:\s*true/i.test(text));
  return follower.call({
    ...inner,
    variables: [...inner.variables, ...(flags.length > 0 ? [{ text: variable, raw: variable }] : [])],
    coverageGate: inner.coverageGate ?? (hasGate ? "nyc check-coverage" : undefined),
  });
}
