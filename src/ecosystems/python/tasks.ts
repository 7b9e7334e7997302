// Follows tox and nox to the commands that they run. Their own environments give way to the sealed one.
import { joinPaths } from "../../core/paths.js";
import { quoted, shellLine } from "../../core/shell.js";
import { dig, entriesOf, iniSection, iniValue, readToml, stringsOf } from "../../environments/manifests.js";
import { filesIn, type TreeFiles } from "../../git/tree-files.js";
import { type CustomaryCommand, type Follower, UNKNOWN } from "../../project/ecosystem.js";
import { type Call, programOf, textsIn, valuesOf } from "../../project/shell/calls.js";
import { INSIDE } from "../../sandbox/sandbox.js";
import { fieldText, withSyntax } from "../../syntax/parse.js";

export const TASK_FILES = /(^|\/)(tox\.(ini|toml)|noxfile\.py)$/;

interface Task {
  path: string;
  lines: string[];
}

function substituted(text: string, given: string, root: string): string {
  const values: Record<string, string> = {
    envpython: "python",
    toxinidir: root,
    toxroot: root,
    envtmpdir: "/tmp",
    "/": "/",
    ":": ":",
  };
  let result = text.replace(/\{env_?bin_?dir\}(\/|\{\/\})/g, "").replaceAll("[]", given);
  for (let depth = 0; depth < 5; depth++)
    result = result.replace(/\{([^{}]*)\}/g, (_all, inner: string) => {
      if (/^posargs\b/.test(inner)) return given || inner.slice("posargs:".length);
      return /^env:\w+:/.test(inner) ? inner.replace(/^env:\w+:/, "") : (values[inner.replaceAll("_", "")] ?? UNKNOWN);
    });
  return result;
}

/** A line such as `py312,lint: x` holds only for some environments. */
function linesFor(value: string | undefined, factors: readonly string[]): string[] {
  const holds = (factor: string) => factors.includes(factor.replace("!", "")) !== factor.startsWith("!");
  return (value ?? "")
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .flatMap((line) => {
      const [, condition, rest = ""] = /^\s*(?:([\w!{},.-]+):\s+)?(.*?)\s*$/s.exec(line) ?? [];
      const applies = !condition || condition.split(",").some((each) => each.split("-").every(holds));
      return applies && /^[^#]/.test(rest) ? [rest] : [];
    });
}

async function toxSettings(files: TreeFiles, name: string) {
  const ini = await files.text("tox.ini");
  const setting = (key: string) =>
    iniValue(iniSection(ini, `testenv:${name}`), key) ?? iniValue(iniSection(ini, "testenv"), key);
  const factors = name === "" ? ["py", "test", "tests"] : name.split("-");
  if (setting("commands")) {
    const [folder] = linesFor(setting("change_?dir"), factors);
    const variables = linesFor(setting("set_?env"), factors).map((line) => line.split(/\s*=\s*(.*)/s));
    return { path: "tox.ini", folder, variables, commands: linesFor(setting("commands"), factors) };
  }
  const path = files.has("tox.toml") ? "tox.toml" : "pyproject.toml";
  const tox = dig(readToml(await files.text(path)), ...(path === "tox.toml" ? [] : ["tool", "tox"]));
  const value = (key: string) => dig(tox, "env", name, key) ?? dig(tox, "env_run_base", key);
  const wordOf = (word: unknown) =>
    typeof word === "string"
      ? word.includes("{")
        ? word
        : quoted(word)
      : `{posargs:${stringsOf(dig(word, "default")).join(" ")}}`;
  return {
    path,
    folder: stringsOf(value("change_dir"))[0],
    variables: entriesOf(value("set_env")).map(([key, each]) => [key, typeof each === "string" ? each : UNKNOWN]),
    commands: entriesOf(value("commands")).map(([, words]) =>
      entriesOf(words)
        .map(([, word]) => wordOf(word))
        .join(" "),
    ),
  };
}

async function toxTask(files: TreeFiles, folder: string, name = "", given = ""): Promise<Task | undefined> {
  const settings = await toxSettings(files, name);
  const fill = (text: string) => substituted(text, given, joinPaths(INSIDE.source, folder));
  const start = [
    ...settings.variables
      .filter(([key = ""]) => /^\w+$/.test(key))
      .map(([key, value = ""]) => [key, fill(value)])
      .filter(([, value]) => !value?.includes(UNKNOWN))
      .map(([key, value = ""]) => `export ${key}=${quoted(value)}; `),
    ...(settings.folder ? [`cd ${quoted(substituted(settings.folder, given, "."))} && `] : []),
  ].join("");
  const lines = settings.commands.map((line) => start + fill(line).replace(/^- ?(.*)/, "$1 || true"));
  return lines.length > 0 ? { path: settings.path, lines } : undefined;
}

/** The `session.run` calls of one session, with the arguments that are written out. */
async function noxTask(files: TreeFiles, name = "", given = ""): Promise<Task | undefined> {
  const text = await files.text("noxfile.py");
  if (text === undefined) return undefined;
  const wanted = name === "" ? ["tests", "test", "unit", "pytest"] : [name.replace(/[-(].*/, "")];
  const lines = await withSyntax("python", text, (root) => {
    const sessions = root.descendantsOfType("function_definition");
    const [session] = wanted.flatMap((each) => sessions.filter((node) => fieldText(node, "name") === each));
    const runs =
      session?.descendantsOfType("call").filter((call) => /^\w+\.run$/.test(fieldText(call, "function"))) ?? [];
    return runs.map((call) => {
      const args =
        call.childForFieldName("arguments")?.namedChildren.filter(({ type }) => !/keyword|comment/.test(type)) ?? [];
      const words = args.map(({ text: code }) => {
        const literal = /^(["'])([^"'\\]*)\1$/.exec(code)?.[2];
        return literal !== undefined ? shellLine(literal) : code.includes("posargs") ? given : UNKNOWN;
      });
      return words.join(" ");
    });
  });
  return lines.length > 0 ? { path: "noxfile.py", lines } : undefined;
}

export async function expandTasks(call: Call, follower: Follower): Promise<Call[] | undefined> {
  const isModule = /^python[\d.]*$/.test(programOf(call.words)) && call.words[1]?.text === "-m";
  const words = call.words.slice(isModule ? 2 : 0);
  const program = programOf(words);
  if (!/^[tn]ox$/.test(program) || call.scripts.includes(program)) return undefined;
  const files = filesIn(follower.files, call.folder);
  const dashes = textsIn(words).indexOf("--");
  const given =
    dashes < 0
      ? ""
      : words
          .slice(dashes + 1)
          .map(({ raw }) => raw)
          .join(" ");
  const names = valuesOf(words, /^(-e|-s|--sessions?)$/).flatMap((list) => list.split(","));
  const tasks = await Promise.all(
    (names.length > 0 ? names : [""]).map((name) => {
      // One interpreter stands for all.
      const own = /^py[\d.]*$/.test(name) || name.includes(UNKNOWN) ? "" : name;
      return program === "tox" ? toxTask(files, call.folder, own, given) : noxTask(files, own, given);
    }),
  );
  const lines = new Set(tasks.flatMap((task) => task?.lines ?? [UNKNOWN]));
  if (!follower.isLenient && [...lines].some((line) => line.includes(UNKNOWN))) return undefined;
  const paths = tasks.flatMap((task) =>
    task && TASK_FILES.test(task.path) ? [joinPaths(call.folder, task.path)] : [],
  );
  const place = { ...call, scripts: [...call.scripts, program], reads: [...call.reads, ...paths] };
  return (await Promise.all([...lines].map((line) => follower.line(line, place)))).flat();
}

export async function testTasks(all: TreeFiles, folder: string): Promise<CustomaryCommand[]> {
  const files = filesIn(all, folder);
  const tasks = { tox: await toxTask(files, folder), nox: await noxTask(files) };
  return Object.entries(tasks).flatMap(([line, task]) =>
    task ? [{ line, why: `${joinPaths(folder, task.path)} runs its tests so`, isTestTask: true }] : [],
  );
}
