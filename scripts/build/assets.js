import { cpSync, existsSync, readdirSync } from "node:fs";
import { build } from "esbuild";

// What each ecosystem runs inside sandboxes, such as its reporters, in the one folder that they all mount.
for (const name of readdirSync("src/ecosystems").filter((each) => existsSync(`src/ecosystems/${each}/assets`))) {
  cpSync(`src/ecosystems/${name}/assets`, `dist/assets/${name}`, { recursive: true });
}

await build({
  entryPoints: ["src/ecosystems/node/assets/sucrase.cjs"],
  outfile: "dist/assets/node/sucrase.cjs",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node14",
});
cpSync("node_modules/sucrase/LICENSE", "dist/assets/node/LICENSE.sucrase");
