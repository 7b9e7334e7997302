import type { CommandRules } from "../../project/ecosystem.js";
import { expandScripts, testScripts } from "./scripts.js";

export const nodeCommands: CommandRules = {
  programs: /^(node|np[mx]|pnpm|yarn)$/,
  wrappers: [
    { start: /^(cross-env|corepack)(?= )/, valued: /^-u$/ },
    { start: /^(npx|pnpx|bunx|(npm|pnpm|yarn) (exec|dlx))(?= )/, valued: /^(-p|--package)$/ },
    {
      start: /^(c8|nyc)(?= (?!report|check-coverage|merge))/,
      valued:
        /^(-[rxnoc]|--(reporter|exclude|include|lines|branches|functions|statements|reports?-dir|temp-dir\w*|src|config|extension))$/,
      coverageGate: /^--(check-coverage|100)\b/,
    },
  ],
  purposes: [
    ["nothing", /^(npm (ci|i|install)|pnpm (i|install)|yarn( install)?)( -\S+)*$/],
    [
      "lint",
      /^((es|ts|ox|style|markdown|commit|lockfile-|js|pub|ls-)[lh]int\S*|prettier|biome|(semi|neo|ts-)?standard|snazzy|xo|dprint|oxfmt|knip|attw|depcheck|cspell|size-limit)( |$)/,
    ],
    ["coverage", /^(c8|nyc|codecov|coveralls)( |$)/],
    ["check", /^(tsd|tstyche|flow|svelte-check)( |$)|^(vue-)?ts(c|go) .*--noEmit/],
    ["browser", /^(playwright(-test)?|cypress|karma|wdio|wtr|web-test-runner|airtap)( |$)/],
    ["test", /^(tap|qunit|lab|brittle|(bun|deno) test)( |$)/],
    ["build", /^(tsc|tsgo|tsup|tsdown|tshy|babel|swc|esbuild|rollup|webpack|unbuild|microbundle|node-gyp)( |$)/],
    ["chore", /^(rimraf|del|mkdirp|shx)( |$)/],
  ],
  expand: expandScripts,
  stated: testScripts,
  scriptFiles: /(^|\/)package\.json$/,
};
