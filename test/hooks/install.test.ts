import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { AGENT_HOSTS, GIT_HOOKS } from "../../src/app/hooks/hosts.js";
import { hookStatuses, installHooks, uninstallHooks } from "../../src/app/hooks/install.js";
import { withHooks, withoutHooks } from "../../src/app/hooks/settings-text.js";
import { tempRepo } from "../support/repo.js";

const SETTINGS = ".claude/settings.json";
const OWN = {
  permissions: { allow: ["Bash"] },
  hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] },
};
const PRETTY = `${JSON.stringify(OWN, null, 2)}\n`;

test("each host's hook is installed once, and leaves nothing behind", async () => {
  await using repo = tempRepo({ "a.txt": "" });
  await using app = await repo.app();
  for (const host of [...Object.keys(AGENT_HOSTS), ...GIT_HOOKS]) {
    const [{ path, after }] = await installHooks(app, host);
    expect(repo.read(path)).toContain(`hooks run ${host}`);
    expect(await installHooks(app, host)).toMatchObject([{ before: after, after }]);
    expect((await hookStatuses(app)).filter(({ installed }) => installed)).toEqual([{ host, path, installed: true }]);
    await uninstallHooks(app);
    expect(existsSync(join(repo.root, host.startsWith("pre-") ? path : path.split("/")[0]))).toBe(false);
  }
});

test.each([
  ["two spaces", PRETTY],
  ["tabs and CRLF", JSON.stringify(OWN, null, "\t").replaceAll("\n", "\r\n")],
  ["one line", JSON.stringify(OWN)],
  ["a BOM and a comment", `\ufeff// Ours.\n${PRETTY}`],
])("settings with %s keep what they have, and come back as the same bytes", async (_form, text) => {
  await using repo = tempRepo({ [SETTINGS]: text });
  await using app = await repo.app();
  await installHooks(app);
  const { permissions, hooks } = parse(repo.read(SETTINGS).replace("\ufeff", ""));
  expect([permissions, hooks.Stop[0], hooks.Stop.length, hooks.SessionStart.length]).toEqual([
    OWN.permissions,
    OWN.hooks.Stop[0],
    2,
    1,
  ]);
  await uninstallHooks(app, "claude");
  expect(repo.read(SETTINGS)).toBe(text);
});

test("what the user has added since stays, even inside our entry", () => {
  const settings = JSON.parse(withHooks(AGENT_HOSTS.claude, "", (event) => `repopilot hooks run claude ${event}`));
  settings.hooks.Stop[0].hooks.push(OWN.hooks.Stop[0].hooks[0]);
  expect(JSON.parse(withoutHooks(AGENT_HOSTS.claude, JSON.stringify({ model: "a", ...settings })))).toEqual({
    model: "a",
    hooks: OWN.hooks,
  });
});

test.each([
  ["claude", SETTINGS, '{\n"hooks": }', "line 2 is not JSON"],
  ["claude", SETTINGS, '{"hooks": []}', "not an object of lists"],
  ["claude", SETTINGS, Buffer.from("\ufeff{}", "utf16le"), "not UTF-8"],
  ["pre-commit", ".husky/pre-commit", "npm test\n", "is another hook"],
])("%s: a file that cannot take the hook is left alone", async (host, path, content, message) => {
  await using repo = tempRepo({ [path]: content });
  repo.git("config", "core.hooksPath", ".husky");
  await using app = await repo.app();
  await expect(installHooks(app, host)).rejects.toThrow(message);
  expect(repo.git("status", "--porcelain")).toBe("");
});
