// Follows a shell line through package scripts and wrappers, down to the programs that it starts.
import { posix } from "node:path";
import picomatch from "picomatch";
import { joinPaths } from "../../core/paths.js";
import { readPackageJson } from "../../ecosystems/node/managers/package-json.js";
import { inBuildOrder, workspaceMembers } from "../../ecosystems/node/managers/workspaces.js";
import type { TreeFiles } from "../../git/tree-files.js";
import { filesIn } from "../../git/tree-files.js";
import { type Call, commandsIn, flagsAndOperands, programOf, textsIn, valuesOf, type Word } from "./calls.js";
import { unwrapped } from "./wrappers.js";

type Place = Pick<Call, "folder" | "variables" | "launcher" | "scripts">;

const MANAGER_VALUED =
  /^(-[CFw]|--(prefix|dir|cwd|filter|workspace|scope|concurrency|workspace-concurrency|jobs|include|exclude))$/;
const CONTROL_FLOW = /^(if|for|while|case|until|\{)$/;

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
  if (!/^(npm|pnpm|yarn)$/.test(program)) return undefined;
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

/** Undefined if no such script exists. */
async function callsOfRequest(files: TreeFiles, request: Request, place: Place): Promise<Call[] | undefined> {
  const folders = await foldersOf(files, joinPaths(place.folder, request.folder ?? ""), request.members);
  const found: Promise<Call[]>[] = [];
  for (const pattern of request.names) {
    const matches = picomatch(pattern.replaceAll(":", "/") || "\0");
    for (const folder of folders) {
      const { scripts } = readPackageJson(await files.text(joinPaths(folder, "package.json")));
      const names = Object.keys(scripts).filter((name) => name === pattern || matches(name.replaceAll(":", "/")));
      for (const name of names.flatMap((each) => [`pre${each}`, each, `post${each}`])) {
        if (!scripts[name] || place.scripts.filter((each) => each === name).length > 2) continue;
        const line = [scripts[name], ...(names.includes(name) ? request.args.map(({ raw }) => raw) : [])].join(" ");
        found.push(callsIn(files, line, { ...place, folder, scripts: [...place.scripts, name] }));
      }
    }
  }
  return found.length > 0 ? (await Promise.all(found)).flat() : undefined;
}

async function callsOf(files: TreeFiles, call: Call): Promise<Call[]> {
  const { words } = call;
  const program = programOf(words);
  if (/^(sh|bash)$/.test(program) && words[1]?.text === "-c") return callsIn(files, words[2]?.text ?? "", call);
  if (program === "cross-env-shell") return callsIn(files, textsIn(words.slice(1)).join(" "), call);
  if (program === "concurrently") {
    const lines = textsIn(flagsAndOperands(words.slice(1), /^(-[ncms]|--(names|prefix-colors|success))$/).operands);
    return callsIn(files, lines.map((line) => line.replace(/^(npm|pnpm|yarn):/, "npm run ")).join("\n"), call);
  }
  const inner = unwrapped(call);
  if (inner) return callsOf(files, inner);
  const request = requestOf(words);
  const scripted = request && (await callsOfRequest(files, request, call));
  if (scripted) return scripted;
  // With no script of that name, these start a program that a dependency brought.
  const { dependencies, devDependencies } = readPackageJson(await files.text(joinPaths(call.folder, "package.json")));
  const name = words[1]?.text ?? "";
  const isProgram = name in dependencies || name in devDependencies || /^(jest|vitest|tsc|node)$/.test(name);
  return /^(pnpm|yarn)$/.test(program) && isProgram ? callsOf(files, { ...call, words: words.slice(1) }) : [call];
}

/** Folders are from the root of `files`. A line with control flow is one call, with no words. */
export async function callsIn(files: TreeFiles, line: string, start: Place): Promise<Call[]> {
  const commands = commandsIn(line);
  if (commands.some(({ words }) => CONTROL_FLOW.test(words[0]?.raw ?? ""))) return [{ ...start, words: [], line }];
  const calls: Call[] = [];
  const outer: Place[] = [];
  let place = start;
  for (const command of commands) {
    const [first, ...args] = command.words;
    if (first?.raw === "(") outer.push(place);
    else if (first?.raw === ")") place = outer.pop() ?? place;
    else if (first?.text === "cd" && !posix.isAbsolute(args[0]?.text ?? "/"))
      place = { ...place, folder: joinPaths(place.folder, args[0]?.text ?? "") };
    else if (first?.text === "export") place = { ...place, variables: [...place.variables, ...args] };
    else if (!/^(set|exit|source|\.)$/.test(first?.text ?? ""))
      calls.push(...(await callsOf(files, { ...place, ...command })));
    else if (/^(source|\.)$/.test(first?.text ?? "") && !args[0]?.text.endsWith("/activate"))
      return [{ ...start, words: [], line }];
  }
  return calls;
}
