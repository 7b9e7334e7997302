import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import which from "which";
import { tempRepo } from "../../support/repo.js";

const TOOLS = ["git", "bwrap", "sh", "rm", "chmod", "cp", "du"];

/** A repository on a machine whose PATH, home and variables hold only what the test puts there. */
export function bareMachine(files) {
  const repo = tempRepo(files);
  const [bin, userHome] = [join(repo.scratch, "bin"), join(repo.scratch, "user")];
  for (const folder of [bin, userHome]) mkdirSync(folder);
  const link = (name, target) => symlinkSync(target, join(bin, name));
  link("node", process.execPath);
  for (const tool of TOOLS) {
    const path = which.sync(tool, { nothrow: true });
    if (path) link(tool, path);
  }
  repo.env = { PATH: bin, HOME: userHome, REPOPILOT_HOME: repo.home, REPOPILOT_EMBEDDINGS: "none" };
  return Object.assign(repo, {
    userHome,
    link,
    /** Puts a shell script on PATH. */
    install: (name, script) => writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
    saveInHome(path, content) {
      mkdirSync(dirname(join(userHome, path)), { recursive: true });
      writeFileSync(join(userHome, path), content);
    },
  });
}
