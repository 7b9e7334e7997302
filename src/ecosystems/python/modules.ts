import { posix } from "node:path";
import { ancestors } from "../../core/paths.js";
import { ANY_FILE, type Modules } from "../../project/ecosystem.js";

const DYNAMIC =
  /\b(import_module|__import__|importorskip|import_string)\((?!["'][\w.]+["'][,)])|\b(subprocess|runpy|pkgutil|entry_points|spec_from_file_location|SourceFileLoader|pytester|testdir|pexpect|django|getsource\w*|os\.(system|popen))\b|\.py["']|(?<![\w.])exec\(/;

/** "a.b.c" loads "a" and "a.b" too. */
const prefixesOf = (dotted: string) => dotted.split(".").map((_, at, parts) => parts.slice(0, at + 1).join("."));

/** Any folder may be on the path, so a module is known by every end of its dotted path. */
function namesOf(path: string): string[] {
  const parts = path.replace(/(\/?__init__)?\.\w+$/, "").split("/");
  return [path, ...parts.map((_, at) => parts.slice(at).join("."))];
}

function* importsIn(path: string, text: string): Generator<string> {
  const code = text.replace(/\\\r?\n/g, " ");
  for (const [, list = ""] of code.matchAll(/(?:^|[;:]|>>>)[ \t]*import +([\w., ]+)/gm))
    for (const each of list.split(",")) yield each.trim().split(" ")[0] ?? "";
  for (const [, dots = "", from = "", list = ""] of code.matchAll(
    /\bfrom +(\.*)([\w.]*) +import\b *(\((?:#.*|[^)#])*|.*)/g,
  )) {
    const folder = posix.dirname(path).split("/");
    const start = dots === "" ? [] : folder.slice(0, folder.length - dots.length + 1).filter((part) => part !== ".");
    const module = [...start, ...(from ? [from] : [])];
    yield module.join(".");
    for (const [name] of list.matchAll(/\w+/g)) yield [...module, name].join(".");
  }
  // As in `mock.patch("a.b")`, a plug-in's name or a setting.
  for (const [, dotted = ""] of code.matchAll(/["']([A-Za-z_]\w*(?:\.\w+)+)(?::[\w.]+)?["']/g)) yield dotted;
  for (const [, names = ""] of code.matchAll(
    /\b(?:import_module\(|__import__\(|importorskip\(|pytest_plugins\b)([^)\]]*)/g,
  ))
    for (const [name] of names.matchAll(/\w+/g)) yield name;
}

export const pythonModules: Modules = {
  namesOf,
  loadedBy: (path, text) => [
    ...[...importsIn(path, text)].flatMap(prefixesOf),
    ...["", ...ancestors(path)].flatMap((folder) => [
      posix.join(folder, "__init__.py"),
      posix.join(folder, "conftest.py"),
    ]),
    ...(DYNAMIC.test(text) ? [ANY_FILE] : []),
  ],
};
