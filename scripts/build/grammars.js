import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";

// The grammar packages are large and have install scripts; only their WebAssembly is shipped.
mkdirSync("dist/grammars");
for (const grammar of readdirSync("node_modules").filter((name) => name.startsWith("tree-sitter-"))) {
  for (const file of readdirSync(join("node_modules", grammar)).filter((name) => name.endsWith(".wasm"))) {
    copyFileSync(join("node_modules", grammar, file), join("dist/grammars", file));
  }
}
