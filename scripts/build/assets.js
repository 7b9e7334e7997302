import { cpSync, existsSync, readdirSync } from "node:fs";

// What each ecosystem runs inside sandboxes, such as its reporters, in the one folder that they all mount.
for (const name of readdirSync("src/ecosystems").filter((each) => existsSync(`src/ecosystems/${each}/assets`))) {
  cpSync(`src/ecosystems/${name}/assets`, `dist/assets/${name}`, { recursive: true });
}
