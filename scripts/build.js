import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

process.chdir(join(import.meta.dirname, ".."));
rmSync("dist", { recursive: true, force: true });

// One output file for each source file, for benchmarks and tests. These are not shipped.
await build({ entryPoints: ["src/**/*.ts"], outdir: "dist", platform: "node", format: "esm", target: "node20" });

// Each of these adds what the package ships besides its code.
for (const step of readdirSync("scripts/build")) await import(`./build/${step}`);
