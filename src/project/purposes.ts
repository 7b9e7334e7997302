// What a command that is no known runner is doing in a test script.
import { type Call, programOf, textsIn } from "./shell/calls.js";

/** A `chore` is unknown: it runs before the tests, and its failure is left for them to show. */
export type Purpose = "check" | "build" | "test" | "chore";

const CHECKER =
  /^((es|ts|ox|style|markdown|commit|lockfile-|golangci-|js|py|pub|ls-)[lh]int\S*|prettier|biome|(semi|neo|ts-)?standard|snazzy|xo|dprint|oxfmt|knip|attw|depcheck|cspell|size-limit|tsd|tstyche|flow|svelte-check|ruff|flake8|black|isort|mypy|pyright|gofmt|staticcheck|c8|nyc|coverage|codecov|coveralls|echo|true)$/;
/** These need a browser, which no sandbox has. */
const BROWSER = /^(playwright(-test)?|cypress|karma|wdio|wtr|web-test-runner|airtap)$/;
const CHECK_SCRIPT =
  /(^|[:_-])(pre|post)?(lint\w*|format|fmt|prettier|style|types?|typings|typecheck|check-?types|tsd|e2e|browser)($|[:_-])/;
const BUILDER =
  /^(tsc|tsgo|tsup|tsdown|tshy|babel|swc|esbuild|rollup|webpack|unbuild|microbundle|node-gyp|cmake|protoc)$/;
const OTHER_RUNNER = /^(_?mocha|ava|tap|tape|uvu|jasmine|qunit|lab|brittle|bats|rspec|phpunit|ctest|tox|nox)$/;

export function purposeOf({ words, scripts }: Call): Purpose {
  const program = programOf(words);
  const line = [program, ...textsIn(words.slice(1))].join(" ");
  const script = scripts.at(-1) ?? "";
  const checksTypes =
    /^(vue-)?ts(c|go) .*--noEmit/.test(line) || /^(cargo (clippy|fmt|check)|go (vet|fmt))\b/.test(line);
  if (CHECKER.test(program) || BROWSER.test(program) || checksTypes) return "check";
  if (OTHER_RUNNER.test(program) || /^(bun|deno) test\b/.test(line)) return "test";
  if (/^(pre|post)?(build|compile)/.test(script)) return "build";
  if (scripts.some((name) => CHECK_SCRIPT.test(name)) || script.startsWith("post")) return "check";
  if (BUILDER.test(program) || /^\S+ (build|generate)\b/.test(line)) return "build";
  const namesTests = words.length === 0 || /^(\S+ (-\S+ )*)?\S*(test|spec)/.test(line);
  return namesTests && !script.startsWith("pre") && !/^(rm|rimraf|del|mkdirp?|cp|mv|touch|shx)$/.test(program)
    ? "test"
    : "chore";
}
