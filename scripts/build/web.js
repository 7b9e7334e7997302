import { copyFileSync, cpSync } from "node:fs";
import { build } from "esbuild";

cpSync("web/public", "dist/web", { recursive: true });

// Swagger UI is shipped as it comes, with its licences, so /docs needs no other site.
for (const name of ["swagger-ui-bundle.js", "swagger-ui-bundle.js.LICENSE.txt", "swagger-ui.css"]) {
  copyFileSync(new URL(import.meta.resolve(`swagger-ui-dist/${name}`)), `dist/web/assets/${name}`);
}

await build({
  entryPoints: ["web/main.tsx", "web/docs.ts"],
  outdir: "dist/web/assets",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
});
