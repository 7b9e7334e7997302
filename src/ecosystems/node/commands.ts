import type { CommandRules } from "../../project/ecosystem.js";
import { expandCoverage } from "./coverage.js";
import { expandScripts, testScripts } from "./scripts.js";

export const nodeCommands: CommandRules = {
  programs: /^(node|np[mx]|pnpm|yarn|bunx?)$/,
  wrappers: [
    { start: /^(cross-env|corepack)(?= )/, valued: /^-u$/ },
    { start: /^(npx|pnpx|bunx|bun x|(npm|pnpm|yarn) (exec|dlx))(?= )/, valued: /^(-p|--package)$/ },
  ],
  purposes: [
    ["nothing", /^(npm (ci|i|install)|(pnpm|bun) (i|install)|yarn( install)?)( -\S+)*$/],
    [
      "lint",
      /^((es|ts|ox|style|markdown|commit|lockfile-|js|pub|ls-)[lh]int\S*|prettier|biome|(semi|neo|ts-)?standard|snazzy|xo|dprint|oxfmt|knip|attw|depcheck|cspell|size-limit|aud|eclint|(npm(@\S+)?|pnpm|yarn) audit)( |$)/,
    ],
    ["coverage", /^(c8|nyc|istanbul|codecov|coveralls)( |$)/],
    ["check", /^(tsd|tstyche|flow|svelte-check)( |$)|^(vue-)?ts(c|go) .*--noEmit/],
    ["nothing", /^playwright install/],
    ["browser", /^(playwright-test|cypress|karma|wdio|wtr|web-test-runner|airtap)( |$)/],
    ["test", /^(qunit|lab|brittle|deno test)( |$)/],
    ["build", /^(tsc|tsgo|tsup|tsdown|tshy|babel|swc|esbuild|rollup|webpack|unbuild|microbundle|node-gyp)( |$)/],
    ["chore", /^(rimraf|del|mkdirp|shx)( |$)/],
  ],
  expand: async (call, follower) => (await expandCoverage(call, follower)) ?? expandScripts(call, follower),
  stated: testScripts,
  scriptFiles: /(^|\/)package\.json$/,
};
