// The command and the library, as few files. Node takes longer to find and open some 600 small modules than a small
// proof takes to run, and the libraries' own packages are ten times the size of what is used of them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const manifestOf = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));

const { metafile } = await build({
  entryPoints: { main: "src/cli/main.ts", index: "src/index.ts", "digest-worker": "src/search/digest-worker.ts" },
  outdir: "dist/command",
  bundle: true,
  // What a command imports when it runs stays a file of its own.
  splitting: true,
  // npm installs these. A library under devDependencies is bundled.
  external: Object.keys(manifestOf(".").dependencies),
  platform: "node",
  format: "esm",
  target: "node20",
  metafile: true,
  // For the libraries that are CommonJS.
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
});

const bundled = new Set(
  Object.keys(metafile.inputs).map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]),
);
const licences = [...bundled].filter(Boolean).map((folder) => {
  const { name, version, license } = manifestOf(folder);
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`, "utf8"))].join(
    "\n\n",
  );
});
writeFileSync("dist/command/LICENSES.txt", licences.join(`\n${"-".repeat(80)}\n`));
