// Our peak memory while `verify` judges a patch whose tests print a great deal. Usage: output [MB of output, 600]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { verify } from "../dist/index.js";

const megabytes = Number(process.argv[2] ?? 600);
const scratch = mkdtempSync(join(tmpdir(), "repopilot-bench-"));
const directory = join(scratch, "project");
const write = (name, text) => writeFileSync(join(directory, name), text);
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=PreparedProject", "-c", "user.email=bench@example.com", ...args], {
    cwd: directory,
  });

mkdirSync(directory);
write("package.json", JSON.stringify({ type: "module", scripts: { test: "node --test" } }));
write("size.js", "export const megabytes = 0;\n");
write(
  "loud.test.js",
  `import { test } from "node:test";
import { megabytes } from "./size.js";

test("prints", async () => {
  const line = "x".repeat(999_999) + "\\n";
  for (let n = 0; n < megabytes; n++) await new Promise((resolve) => process.stderr.write(line, resolve));
});
`,
);
git("init", "--quiet");
git("add", "--all");
git("commit", "--quiet", "-m", "Quiet");

for (const size of [1, megabytes]) {
  write("size.js", `export const megabytes = ${size};\n`);
  const { verdict } = await verify({
    directory,
    db: join(scratch, "db"),
    env: { ...process.env, REPOPILOT_HOME: scratch },
  });
  console.log(`${size} MB of output: ${verdict}, peak memory ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
}
rmSync(scratch, { recursive: true });
