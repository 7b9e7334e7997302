// The command, as few files. Node takes longer to find and open some 600 small modules than a small proof takes to run.
import { copyFileSync, readFileSync } from "node:fs";
import { build } from "esbuild";

/** Plain JavaScript in many files, which nearly every command loads. */
const INLINED = ["kysely", "yaml", "zod"];

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
await build({
  entryPoints: ["src/cli/main.ts"],
  outdir: "dist/command",
  bundle: true,
  // What a command imports when it runs stays a file of its own.
  splitting: true,
  external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
  platform: "node",
  format: "esm",
  target: "node20",
  // For yaml, which is CommonJS.
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
});
for (const name of INLINED) copyFileSync(`node_modules/${name}/LICENSE`, `dist/command/LICENSE.${name}`);
