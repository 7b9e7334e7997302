import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { bootstrap, root } from "./bootstrap.js";

const [name = "speed", ...args] = process.argv.slice(2);
const names = readdirSync(join(root, "bench")).flatMap((file) => /^(.*)\.js$/.exec(file)?.[1] ?? []);
if (!names.includes(name)) {
  console.error(`There is no benchmark called "${name}". Choose one of: ${names.join(", ")}.`);
  process.exit(64);
}
await bootstrap();
const options = { cwd: process.env.INIT_CWD, stdio: "inherit" };
process.exitCode = spawnSync(process.execPath, [join(root, "bench", `${name}.js`), ...args], options).status ?? 1;
