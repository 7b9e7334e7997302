import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { packagePath } from "../../src/core/package.js";
import { BIN } from "../support/repo.js";

function sections(command, name) {
  const help = command.configureHelp({ helpWidth: 110, showGlobalOptions: false }).helpInformation();
  // Every command has this line, so the page says it once.
  const own = help.replace(/^ +-h, --help .*\n/m, "").replace(/\nOptions:\n(?=\n|$)/, "");
  const visible = command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => each.name() !== "help");
  return [
    `## ${name}\n\n\`\`\`\n${own}\`\`\`\n`,
    ...visible.flatMap((each) => sections(each, `${name} ${each.name()}`)),
  ];
}

test("docs/commands.md is what --help prints", async () => {
  const intro =
    "# Commands\n\nThis page is made from `--help`, which every command takes. `npm test -- test/cli/reference -u` makes it again.\n";
  await expect([intro, ...sections(createProgram(), "repopilot")].join("\n")).toMatchFileSnapshot(
    packagePath("docs/commands.md"),
  );
});

test("--help loads no use case and no library but commander", () => {
  const hook =
    'import { writeSync } from "node:fs"; export const load = (url, context, next) => (writeSync(2, url + "\\n"), next(url, context));';
  const register = `import { register } from "node:module"; register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});`;
  const command = `"$0" --import "$1" "$2" --help 2>&1 >/dev/null`;
  const output = execFileSync("sh", [
    "-c",
    command,
    process.execPath,
    `data:text/javascript,${encodeURIComponent(register)}`,
    BIN,
  ]);
  const loaded = String(output)
    .split("\n")
    .filter((url) => url.startsWith("file:"))
    .map((url) => url.replace(pathToFileURL(packagePath("")).href, ""));
  // The bundler heads each part of a file with the path that it came from.
  const partsOf = (path) => readFileSync(packagePath(path), "utf8").match(/(?<=^\/\/ )(src|node_modules)\/.*/gm) ?? [];
  const sources = loaded.flatMap((path) => (path.startsWith("dist/command/") ? partsOf(path) : [path]));
  expect(sources).toContain("src/cli/main.ts");
  expect(sources.filter((path) => !/^(bin|src\/(cli|core)|node_modules\/commander)\//.test(path))).toEqual([]);
});
