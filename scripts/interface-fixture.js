// Saves the public interface of a release in test/compatibility/releases. Run it once for each, on a built copy:
//   npm run build && node scripts/interface-fixture.js FOLDER
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { openApp } from "../dist/app/app.js";
import { createDemoRepository } from "../dist/app/setup/demo.js";
import { packagePath } from "../dist/core/package.js";
import { removeFolder } from "../dist/git/temporary.js";
import { interfaceOf } from "../test/compatibility/interface.js";

const root = resolve(process.argv[2]);
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "repopilot-interface-"));
const cwd = join(scratch, "project");
const homeIn = (name) => ({ ...process.env, REPOPILOT_HOME: join(scratch, name) });

const app = await openApp({ folder: scratch, env: homeIn("ours") });
await createDemoRepository(app, "node", cwd);
await app[Symbol.asyncDispose]();

const lines = await interfaceOf(root, packagePath("assets/demo/node/honest.patch"), { cwd, env: homeIn("theirs") });
writeFileSync(packagePath(`test/compatibility/releases/${version}.json.gz`), gzipSync(JSON.stringify(lines, null, 1)));
await removeFolder(scratch);
