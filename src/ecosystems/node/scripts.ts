// Follows package scripts, and the task runners that start them.
import picomatch from "picomatch";
import { joinPaths } from "../../core/paths.js";
import { filesIn, type TreeFiles } from "../../git/tree-files.js";
import type { Follower, StatedCommand } from "../../project/ecosystem.js";
import { type Call, flagsAndOperands, programOf, textsIn, valuesOf, type Word } from "../../project/shell/calls.js";
import { readPackageJson } from "./managers/package-json.js";
import { inBuildOrder, workspaceMembers } from "./managers/workspaces.js";
import { regExpOf } from "./runners/settings.js";

const MANAGER_VALUED =
  /^(-[CFw]|--(prefix|dir|cwd|filter|workspace|scope|concurrency|workspace-concurrency|jobs|include|exclude))$/;

/** The scripts that a package manager or task runner is asked to run, and where. */
interface Request {
  names: string[];
  args: Word[];
  folder?: string;
  /** Set for workspace members: names or folders, and all of them if it is empty. */
  members?: string[];
}

function requestOf(words: readonly Word[]): Request | undefined {
  const [program, args] = [programOf(words), words.slice(1)];
  const operands = textsIn(
    flagsAndOperands(args, program === "pnpm" ? /^(-[CF]|--(dir|filter))$/ : MANAGER_VALUED).operands,
  );
  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) return { names: operands, args: [] };
  if (program === "node")
    return args[0]?.text === "--run" ? { names: textsIn(args.slice(1, 2)), args: args.slice(3) } : undefined;
  if (/^(turbo|lerna)$/.test(program))
    return { names: operands.filter((name) => name !== "run"), args: [], members: [] };
  if (program === "nx")
    return { names: valuesOf(args, /^(-t|--targets?)$/).flatMap((list) => list.split(",")), args: [], members: [] };
  // `bun test` and `bun build` are Bun's own, whatever scripts there are.
  if (!/^(npm|pnpm|yarn|bun)$/.test(program) || (program === "bun" && /^(test|build)$/.test(operands[0] ?? "")))
    return undefined;
  const named = operands[0] === "workspace" ? operands.splice(0, 2).slice(1) : [];
  const written = operands.find((word) => !/^(run|run-script|workspaces|foreach|recursive)$/.test(word));
  if (!written) return undefined;
  const rest = args.slice(textsIn(args).indexOf(written) + 1);
  // npm keeps flags for itself until `--`. The others pass on all that follows the script's name.
  const end = program === "npm" ? textsIn(rest).indexOf("--") : rest[0]?.text === "--" ? 0 : -1;
  const passed = program === "npm" && end < 0 ? [] : rest.slice(end + 1);
  const own = args.slice(0, args.length - passed.length);
  const filters = [...named, ...valuesOf(own, program === "npm" ? /^(-w|--workspace)$/ : /^(-F|--filter)$/)];
  const isEverywhere = textsIn(own).some((text) => /^(-r|--recursive|recursive|-ws|(--)?workspaces)$/.test(text));
  return {
    names: [written === "t" ? "test" : written],
    args: passed,
    folder: valuesOf(own, /^(-C|--prefix|--dir|--cwd)$/)[0],
    members: isEverywhere || filters.length > 0 ? filters : undefined,
  };
}

async function foldersOf(files: TreeFiles, root: string, filters: string[] | undefined): Promise<string[]> {
  if (!filters) return [root];
  const members = inBuildOrder(await workspaceMembers(filesIn(files, root)));
  const globs = filters
    .map((filter) => joinPaths(filter.replace(/^\.\.\.|\.\.\.$|[{}]/g, "")))
    .filter((glob) => /^[^!]/.test(glob));
  const matches = picomatch(globs, { bash: true });
  const chosen = members.filter(({ folder, manifest }) => matches(folder) || matches(manifest.name || folder));
  return (chosen.length > 0 ? chosen : members).map(({ folder }) => joinPaths(root, folder));
}

/** pnpm takes a regular expression between slashes, and npm-run-all a glob whose parts end at colons. */
function scriptMatcher(pattern: string): (name: string) => boolean {
  const expressions = /^\/.+\/$/.test(pattern) ? regExpOf(pattern.slice(1, -1)) : [];
  const isMatched = picomatch(pattern.replaceAll(":", "/") || "\0");
  return (name) => expressions.some((each) => each.test(name)) || isMatched(name.replaceAll(":", "/"));
}

/** Undefined if no such script exists. */
async function callsOfRequest(follower: Follower, request: Request, call: Call): Promise<Call[] | undefined> {
  const { files } = follower;
  const folders = await foldersOf(files, joinPaths(call.folder, request.folder ?? ""), request.members);
  const found: Promise<Call[]>[] = [];
  for (const pattern of request.names) {
    const matches = scriptMatcher(pattern);
    for (const folder of folders) {
      const { scripts } = readPackageJson(await files.text(joinPaths(folder, "package.json")));
      const names = Object.keys(scripts).filter((name) => name === pattern || matches(name));
      for (const name of names.flatMap((each) => [`pre${each}`, each, `post${each}`])) {
        if (!scripts[name] || call.scripts.filter((each) => each === name).length > 2) continue;
        const line = [scripts[name], ...(names.includes(name) ? request.args.map(({ raw }) => raw) : [])].join(" ");
        found.push(follower.line(line, { ...call, folder, scripts: [...call.scripts, name] }));
      }
    }
  }
  const calls = (await Promise.all(found)).flat();
  return found.length > 0 ? calls.map((each) => ({ coverageGate: call.coverageGate, ...each })) : undefined;
}

export async function expandScripts(call: Call, follower: Follower): Promise<Call[] | undefined> {
  const { words } = call;
  const program = programOf(words);
  const dashes = textsIn(words).indexOf("--") + 1;
  if (/^dotenvx?$/.test(program) && dashes > 0)
    return follower.call({
      ...call,
      launcher: [...call.launcher, ...words.slice(0, dashes)],
      words: words.slice(dashes),
    });
  if (program === "cross-env-shell") return follower.line(textsIn(words.slice(1)).join(" "), call);
  if (program === "concurrently") {
    const lines = textsIn(flagsAndOperands(words.slice(1), /^(-[ncms]|--(names|prefix-colors|success))$/).operands);
    return follower.line(lines.map((line) => line.replace(/^(npm|pnpm|yarn|bun):/, "npm run ")).join("\n"), call);
  }
  const request = requestOf(words);
  const scripted = request && (await callsOfRequest(follower, request, call));
  if (scripted || !/^(pnpm|yarn|bun)$/.test(program)) return scripted;
  // With no script of that name, these start a program that a dependency brought.
  const manifest = readPackageJson(await follower.files.text(joinPaths(call.folder, "package.json")));
  const rest = words.slice(1).slice(textsIn(words.slice(1)).findIndex((text) => !/^(run|--silent|-s)$/.test(text)));
  const name = rest[0]?.text ?? "";
  const isProgram =
    name in manifest.dependencies ||
    name in manifest.devDependencies ||
    /^(jest|vitest|mocha|ava|tape?|jasmine|uvu|playwright|tsc|node)$/.test(name);
  return isProgram ? follower.call({ ...call, words: rest }) : undefined;
}

export async function testScripts(files: TreeFiles): Promise<StatedCommand[]> {
  const { scripts } = readPackageJson(await files.text("package.json"));
  // Such a project keeps its other tests apart only because they are quick.
  if (/^(npx )?playwright test[^&;]*$/.test(scripts.test ?? "") && scripts["test:unit"])
    return [{ line: "npm run test:unit && npm run test", why: "the test script runs only Playwright" }];
  return ["test", "test:unit", "test:ci", "unit"]
    .filter((name) => scripts[name] && !scripts[name].includes("no test specified"))
    .map((name) => ({ line: `npm run ${name}`, why: `the ${name} script is \`${scripts[name]}\`` }));
}
