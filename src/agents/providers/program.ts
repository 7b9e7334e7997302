// Finds an agent's program, and the least of the host that it needs in order to start.
import { existsSync } from "node:fs";
import { open, realpath, stat } from "node:fs/promises";
import { basename, delimiter, dirname, isAbsolute, join, normalize } from "node:path";
import which from "which";
import { once, unique } from "../../core/collections.js";
import { probe } from "../../environments/probe.js";
import { SYSTEM_PATH } from "../../sandbox/command.js";
import type { Toolchain } from "../../sandbox/sandbox.js";
import type { Provider } from "./provider.js";

export interface Program {
  argv: string[];
  /** The host's program that runs it, for a script that would take whichever is first on PATH. */
  interpreter: string[];
  /** Its own files and folders, and the files that its arguments name. */
  paths: string[];
  /** Its interpreter. */
  toolchain: Toolchain;
}

/** Starts nothing. A relative PATH entry is skipped, since it would find the repository's own files. */
export async function findProgram(name: string, { PATH = "" }: NodeJS.ProcessEnv): Promise<string | undefined> {
  const path = PATH.split(delimiter).filter(isAbsolute).join(delimiter);
  return (await which(name, { path: path || "/dev/null", nothrow: true })) ?? undefined;
}

/** A package's dependencies lie beside it, anywhere in the outermost node_modules. */
function packageOf(file: string): string {
  return /^.*?\/node_modules(?=\/)/.exec(file)?.[0] ?? file;
}

/** With its arguments. */
async function interpreterOf(script: string): Promise<string[]> {
  await using file = await open(script);
  const { buffer } = await file.read(Buffer.alloc(256));
  return /^#! *(?:\S*\/env +(?:-S +)?)?([^\r\n\0]+)/.exec(buffer.toString())?.[1]?.trim().split(/\s+/) ?? [];
}

const isNode = (name: string) => basename(name) === "node";
const isPython = (name: string) => /^python[\d.]*$/.test(basename(name));

/** The shared libraries that this Node brought with it, as conda's does. Every sandbox has the system's. */
const nodeLibraries = once(() => {
  // A report otherwise looks up the name of every open socket.
  const report = Object.assign(process.report, { excludeNetwork: true });
  const { sharedObjects } = report.getReport() as { sharedObjects: string[] };
  const isOthers = (path: string) => /^\/(usr|lib\d*|System)\/|\/node_modules\//.test(path);
  return sharedObjects.filter((path) => isAbsolute(path) && !isOthers(path)).map(normalize);
});

/** Version managers put shims on PATH, which cannot work in the sandbox: the real interpreter is what counts. */
async function runtimeOf(
  name: string,
  user: NodeJS.ProcessEnv,
): Promise<{ file: string; paths: string[] } | undefined> {
  if (isNode(name) && !isAbsolute(name)) {
    const npm = ["bin", "lib/node_modules/npm"].map((path) => join(process.execPath, "../..", path));
    const paths = [process.execPath, ...npm, ...nodeLibraries()].filter((path) => existsSync(path));
    return { file: process.execPath, paths };
  }
  const found = await findProgram(name, user);
  if (!found) return undefined;
  if (!isPython(name)) return { file: found, paths: [found, packageOf(await realpath(found))] };
  const ask = "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')";
  const [file = found, ...prefixes] = await probe({ folder: "/", env: user }, found, "-I", "-c", ask);
  const parts = prefixes.flatMap((prefix) => ["bin", "lib", "lib64", "pyvenv.cfg"].map((part) => join(prefix, part)));
  // Only a virtual environment's interpreter must keep the name by which it was found.
  const isVirtual = prefixes[0] !== prefixes[1];
  return { file: isVirtual ? file : await realpath(file), paths: parts.filter((path) => existsSync(path)) };
}

async function isFile(path: string): Promise<boolean> {
  return isAbsolute(path) && ((await stat(path).catch(() => undefined))?.isFile() ?? false);
}

/** Undefined if it is not installed. A relative path names a file of the repository, which the copy has. */
export async function locateProgram(
  { argv: [name = "", ...args], companions = [] }: Pick<Provider, "argv" | "companions">,
  user: NodeJS.ProcessEnv,
): Promise<Program | undefined> {
  const isRuntime = isNode(name) || isPython(name);
  const isInRepository = name.includes("/") && !isAbsolute(name);
  const found = isRuntime || isInRepository ? undefined : await findProgram(name, user);
  const script = found && (await realpath(found));
  const [interpreter, ...flags] = isInRepository ? [] : isRuntime ? [name] : script ? await interpreterOf(script) : [];
  const runtime = interpreter ? await runtimeOf(interpreter, user) : undefined;
  const file = isInRepository ? name : (script ?? runtime?.file);
  if (!file) return undefined;
  const named = (await Promise.all(args.map(async (each) => ((await isFile(each)) ? [each] : [])))).flat();
  const beside = companions.map((path) => join(dirname(file), path)).filter((path) => existsSync(path));
  // Agents start `node` themselves, as a rule.
  const runtimes = [runtime, await runtimeOf("node", user)].filter((each) => each !== undefined);
  return {
    argv: [file, ...args],
    interpreter: script && runtime && !isAbsolute(interpreter ?? "") ? [runtime.file, ...flags] : [],
    paths: unique([...(script ? [script, ...beside] : []), ...named].map(packageOf)),
    toolchain: {
      paths: unique(runtimes.flatMap(({ paths }) => paths)),
      // The system's folders come last, or a shell script would get the system's Node.
      bin: unique(runtimes.map((each) => dirname(each.file))).sort(
        (a, b) => SYSTEM_PATH.indexOf(a) - SYSTEM_PATH.indexOf(b),
      ),
      image: interpreter && isPython(interpreter) ? "python:3" : `node:${Number.parseInt(process.versions.node, 10)}`,
    },
  };
}
