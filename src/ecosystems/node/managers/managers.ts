import { shellLine } from "../../../core/shell.js";
import { type DetectableManager, type Host, type Recipe, TOOLS } from "../../../environments/package-manager.js";
import { joinToolchains, provideTool } from "../../../environments/toolchains/provide.js";
import { requirement } from "../../../environments/toolchains/versions.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { provideBrowser } from "./browser.js";
import { nodeBuilds, redirectBuildInfo, relinkFolders } from "./builds.js";
import { BUN, bunRequirements } from "./bun.js";
import { nodeDependencies } from "./dependencies.js";
import { declaredIn, type PackageJson, readPackageJson } from "./package-json.js";
import { testsMention } from "./programs.js";
import { enginesOfInstalled, NODE, nodeRequirements } from "./runtime.js";
import { workspaceMembers } from "./workspaces.js";

const MANIFEST =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|bunfig\.toml|\.(npmrc|yarnrc(\.yml)?|pnpmfile\.cjs)|patches\/[^/]*\.patch|\.yarn\/(releases|plugins|patches)\/.*)$/;

interface Installer {
  program: string;
  /** The package that holds the program, unless it comes with Node. */
  from?: string;
  /** The versions of Node that the program itself runs on. */
  engine?: string;
  flags: string[];
  /** Added for a second try, if the first fails with this in its output. */
  retry?: { on: string; flag: string };
  env?: Record<string, string>;
}

/** These packages would fetch a browser into a home folder that is thrown away. */
const NO_BROWSERS = {
  PUPPETEER_SKIP_DOWNLOAD: "1",
  PUPPETEER_SKIP_CHROMIUM_DOWNLOAD: "1",
  PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD: "1",
  CYPRESS_INSTALL_BINARY: "0",
  CHROMEDRIVER_SKIP_DOWNLOAD: "true",
};

const startsBun = (manifest: PackageJson) =>
  testsMention(
    manifest,
    /\bbunx? /,
    ["@types/bun", "bun-types"].some((name) => name in declaredIn(manifest)),
  );

const startsPlaywright = (manifest: PackageJson) =>
  "@playwright/test" in declaredIn(manifest) || testsMention(manifest, /\bplaywright test\b/, false);

function installLine({ program, flags, retry }: Installer): string {
  const line = shellLine(program, "install", ...flags);
  return retry ? `${line} || { grep -qs ${retry.on} ~/.npm/_logs/* && ${line} ${retry.flag}; }` : line;
}

async function recipeOf(files: TreeFiles, host: Host, installer: Installer): Promise<Recipe> {
  const { program, from, engine, env } = installer;
  const runtime = await provideTool(host, NODE, [
    ...(await nodeRequirements(files)),
    ...requirement(engine, from ?? program),
  ]);
  const packages = [
    ...(await workspaceMembers(files)),
    { folder: "", manifest: readPackageJson(await files.text("package.json")) },
  ];
  const needsInstall =
    packages.length > 1 || packages.some(({ manifest }) => Object.keys(declaredIn(manifest)).length > 0);
  const usesBun = program === "bun" || packages.some(({ manifest }) => startsBun(manifest));
  const bun = usesBun ? await provideTool(host, BUN, await bunRequirements(files)) : undefined;
  const browser = packages.some(({ manifest }) => startsPlaywright(manifest)) ? await provideBrowser(host) : undefined;
  const tools = [runtime, bun, browser].filter((tool) => tool !== undefined);
  // Node's image has no Bun.
  const fetched = [...(from ? [from] : []), ...(bun?.origin === "image" ? [`bun@${bun.version ?? "1"}`] : [])];
  return {
    toolchain: joinToolchains(tools.map(({ toolchain }) => toolchain)),
    version: tools.map(({ label }) => label).join(", "),
    tools: fetched.map((name) =>
      shellLine("npm", "install", "--global", "--force", "--no-audit", "--no-fund", "--prefix", TOOLS, name),
    ),
    setup: needsInstall ? [installLine(installer)] : [],
    finish: [...(program === "npm" ? [] : relinkFolders(files, packages)), ...redirectBuildInfo(packages)],
    builds: await nodeBuilds(files, packages, program),
    env: {
      HUSKY: "0",
      npm_config_update_notifier: "false",
      ...NO_BROWSERS,
      ...(browser?.installation && { REPOPILOT_BROWSER: browser.installation.program }),
      ...env,
    },
    path: ["node_modules/.bin", `${TOOLS}/bin`],
    askedByInstalled: (folder) => enginesOfInstalled(folder, packages),
  };
}

/** The version that `packageManager` names for this program, if it names this one. */
async function statedVersion(files: TreeFiles, program: string): Promise<string | undefined> {
  const { packageManager } = readPackageJson(await files.text("package.json"));
  return new RegExp(`^${program}@(\\d[\\w.-]*)`).exec(packageManager)?.[1];
}

async function whyUsed(files: TreeFiles, program: string, signs: readonly string[]): Promise<string | undefined> {
  if (await statedVersion(files, program)) return "package.json names it";
  const sign = signs.find((name) => files.has(name));
  return sign && !(await statedVersion(files, "(?:npm|pnpm|yarn|bun)")) ? `${sign} is there` : undefined;
}

const node = {
  ecosystem: "node",
  isManifest: (path) => MANIFEST.test(path),
  dependencies: nodeDependencies,
} satisfies Partial<DetectableManager>;

export const npm: DetectableManager = {
  ...node,
  name: "npm",
  resolvesAsOf: (files) => !files.has("package-lock.json") && !files.has("npm-shrinkwrap.json"),
  detect: async (files) => (files.has("package-lock.json") ? "package-lock.json is there" : "no other is named"),
  // Unlike `npm ci`, this follows a lock file even when it lags behind package.json.
  recipe: (files, host) =>
    recipeOf(files, host, {
      program: "npm",
      flags: ["--include=dev", "--no-audit", "--no-fund"],
      // Yarn and npm 6 only warn of peers that disagree, and many projects are set up with those.
      retry: { on: "ERESOLVE", flag: "--legacy-peer-deps" },
      env: host.asOf ? { npm_config_before: host.asOf } : {},
    }),
};

export const pnpm: DetectableManager = {
  ...node,
  name: "pnpm",
  detect: (files) => whyUsed(files, "pnpm", ["pnpm-lock.yaml", "pnpm-workspace.yaml"]),
  async recipe(files, host) {
    const format = /^lockfileVersion: '?(\d+)/.exec((await files.text("pnpm-lock.yaml")) ?? "")?.[1];
    const version = (await statedVersion(files, "pnpm")) ?? (format === "5" ? "7" : format === "6" ? "8" : "10");
    return recipeOf(files, host, {
      program: "pnpm",
      from: `pnpm@${version}`,
      engine: Number.parseInt(version, 10) >= 11 ? ">=22.13" : undefined,
      flags: ["--no-frozen-lockfile", "--prod=false", "--reporter=append-only"],
      env: {
        npm_config_store_dir: "~/.pnpm-store",
        npm_config_verify_deps_before_run: "false",
        // From version 11 it reads only variables of its own.
        pnpm_config_verify_deps_before_run: "false",
      },
    });
  },
};

export const yarn: DetectableManager = {
  ...node,
  name: "yarn",
  detect: (files) => whyUsed(files, "yarn", ["yarn.lock", ".yarnrc.yml"]),
  async recipe(files, host) {
    const isBerry = files.has(".yarnrc.yml") || /^__metadata:/m.test((await files.text("yarn.lock")) ?? "");
    const version = (await statedVersion(files, "yarn")) ?? (isBerry ? "4" : "1");
    if (/^1(\.|$)/.test(version)) {
      return recipeOf(files, host, {
        program: "yarn",
        from: `yarn@${version}`,
        flags: ["--production=false", "--non-interactive", "--ignore-engines"],
      });
    }
    // Plug'n'Play would need Yarn to start every process, and its cache to be writable.
    const env = { YARN_NODE_LINKER: "node-modules", YARN_ENABLE_IMMUTABLE_INSTALLS: "0", YARN_ENABLE_TELEMETRY: "0" };
    return recipeOf(files, host, { program: "yarn", from: `@yarnpkg/cli-dist@${version}`, flags: [], env });
  },
};

export const bun: DetectableManager = {
  ...node,
  name: "bun",
  detect: (files) =>
    whyUsed(files, "bun", ["bun.lock", "bun.lockb", ...(files.has("package-lock.json") ? [] : ["bunfig.toml"])]),
  recipe: (files, host) => recipeOf(files, host, { program: "bun", flags: ["--no-progress"] }),
};
