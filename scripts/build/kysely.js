import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";

// Every command opens the store, and kysely is some 250 files. As one file it loads in a fraction of the time.
const BUNDLE = "dist/store/kysely/index.js";

for (const name of readdirSync("dist", { recursive: true }).filter((name) => name.endsWith(".js"))) {
  const file = join("dist", name);
  const code = readFileSync(file, "utf8");
  const bundled = code.replaceAll(' from "kysely";', ` from "./${relative(dirname(file), BUNDLE)}";`);
  if (bundled !== code) writeFileSync(file, bundled);
}
await build({ entryPoints: ["kysely"], outfile: BUNDLE, bundle: true, platform: "node", format: "esm" });
copyFileSync("node_modules/kysely/LICENSE", join(dirname(BUNDLE), "LICENSE"));
