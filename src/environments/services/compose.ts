import { posix } from "node:path";
import { parseEnv } from "node:util";
import { folderOf, isWithin, joinPaths } from "../../core/paths.js";
import type { TreeFiles } from "../../git/tree-files.js";
import { dig, entriesOf, readYaml, stringsOf } from "../manifests.js";
import { servicesOf, textValues, variablesForServices } from "./containers.js";
import type { ServicePlan } from "./service.js";

const NAME = /^((docker-)?compose([.-][\w.-]+)?|local)\.ya?ml$/;
const FOLDERS = ["", "docker", ".docker", "test", "tests", ".devcontainer"];
const NOT_FOR_TESTS = /prod|staging|deploy|release|docs|override/;
const SCRIPT_FOLDER = "/docker-entrypoint-initdb.d";
const ENV_FILE_ENDINGS = ["", ".test", ".example", ".sample", ".template", ".dist"];

type Variables = Record<string, string>;

/** Those meant for tests come first, and the project's own before the repository's. */
function composeFiles(files: TreeFiles, folder: string): string[] {
  const folders = [folder, ""].flatMap((root) => FOLDERS.map((each) => joinPaths(root, each)));
  const rank = (path: string) =>
    (/[.-](tests?|testing|ci)\./.test(path) ? 0 : 1000) +
    10 * folders.indexOf(folderOf(path)) +
    Number(!/compose\.y/.test(path));
  return files.paths
    .filter((path) => NAME.test(posix.basename(path)) && folders.includes(folderOf(path)))
    .filter((path) => !NOT_FOR_TESTS.test(posix.basename(path)))
    .sort((a, b) => rank(a) - rank(b));
}

/** The real file is seldom committed, and then its example says what it would hold. */
export async function readEnvFile(files: TreeFiles, path: string): Promise<Variables> {
  const found = ENV_FILE_ENDINGS.map((ending) => path + ending).find((each) => files.has(each));
  return found ? textValues(parseEnv(((await files.text(found)) ?? "").replace(/^\uFEFF/, ""))) : {};
}

/** Compose's `$NAME` and `${NAME:-default}`. */
function interpolated(text: string, known: Variables): string {
  return text.replace(/\$\$|\$(\w+)|\$\{(\w+)(?::?([-?])([^}]*))?\}/g, (whole, bare, name, operator, rest) =>
    whole === "$$" ? "$" : known[bare ?? name] || (operator === "-" ? rest : ""),
  );
}

async function environmentOf(files: TreeFiles, folder: string, entry: unknown, known: Variables): Promise<Variables> {
  const paths = [dig(entry, "env_file")].flat().flatMap((each) => stringsOf(dig(each, "path") ?? each));
  const fromFiles = await Promise.all(paths.map((path) => readEnvFile(files, joinPaths(folder, path))));
  const stated = dig(entry, "environment");
  const own = Array.isArray(stated)
    ? Object.fromEntries(
        stringsOf(stated).map((line) => (line.includes("=") ? line.split(/=(.*)/s) : [line, `$${line}`])),
      )
    : textValues(stated);
  const all: Variables = Object.assign({}, ...fromFiles, own);
  const filled = Object.entries(all).map(([name, value]) => [name, interpolated(value, known)]);
  return Object.fromEntries(filled.filter(([, value]) => value));
}

/** The lines of `ports` or `volumes`, in the short form. */
function mappingsOf(list: unknown, outside: string): string[] {
  return entriesOf(list).map(([, each]) =>
    typeof each === "object" ? `${dig(each, outside) ?? ""}:${dig(each, "target")}` : String(each),
  );
}

function scriptsOf(files: TreeFiles, folder: string, entry: unknown): string[] {
  return mappingsOf(dig(entry, "volumes"), "source")
    .map((line) => line.split(":"))
    .filter(([, target = ""]) => target.startsWith(SCRIPT_FOLDER))
    .flatMap(([source = "", target = ""]) => {
      const start = joinPaths(folder, source);
      const paths = files.paths.filter((path) => path === start || (isWithin(path, start) && folderOf(path) === start));
      return paths.map((path) => ({ path, shown: posix.join(target, posix.relative(start, path)) }));
    })
    .filter(({ path }) => /\.(sql|sh)$/.test(path))
    .sort((a, b) => (a.shown < b.shown ? -1 : 1))
    .map(({ path }) => path);
}

async function planOf(files: TreeFiles, source: string): Promise<ServicePlan> {
  const folder = folderOf(source);
  const known = await readEnvFile(files, joinPaths(folder, ".env"));
  const plan: ServicePlan = { services: [], variables: [] };
  for (const [name, entry] of entriesOf(dig(readYaml(await files.text(source)), "services"))) {
    const container = {
      name,
      image: interpolated(String(dig(entry, "image") ?? ""), known),
      env: await environmentOf(files, folder, entry, known),
      ports: mappingsOf(dig(entry, "ports"), "published").map((line) => interpolated(line, known)),
      command: interpolated(stringsOf(dig(entry, "command")).join(" "), known),
    };
    // A server that is built from a Dockerfile of the project's is known only by its name.
    const isBuilt = dig(entry, "build") !== undefined;
    const [own, named] = [servicesOf(container, source), servicesOf({ ...container, image: name }, source)];
    const services = own.length === 0 && isBuilt ? named : own;
    plan.services.push(...services.map((each) => ({ ...each, scripts: scriptsOf(files, folder, entry) })));
    if (isBuilt && services.length === 0) plan.variables.push(...variablesForServices(container.env, source));
  }
  return plan;
}

/** A plan for each Compose file, the likeliest first. */
export function composePlans(files: TreeFiles, folder: string): Promise<ServicePlan[]> {
  return Promise.all(composeFiles(files, folder).map((source) => planOf(files, source)));
}
