// Reads Django's settings as text: running them would take the project's dependencies.
import { posix } from "node:path";
import { folderOf, joinPaths } from "../../core/paths.js";
import { type TreeFiles, textsOf } from "../../git/tree-files.js";
import { type Address, portIn, type ServicePlan, serviceAt, servicesInUrls, usualPort } from "./service.js";

const NAMING_FILES = ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "manage.py"];
const NAMES_SETTINGS = /(?:DJANGO_SETTINGS_MODULE|--ds)["']?\s*[=, ]\s*["']?([\w.]+)/;
const ENGINE = /["'][\w.]*\.(postgres\w*|postgis|mysql)["']/g;
const STRING = /(["'])(.*?)\1/g;
const LOOKS_UP = /environ|getenv|\b(env|config)[.(]/;
const URL_LOOKUP = /(?:env\.db(?:_url)?|dj_database_url\.config)\(\s*(?:["'](\w+)["']\s*)?\)/;

type Known = Record<string, string>;

/** The settings that tests use, and then the modules that those take their values from. */
async function settingsFiles(files: TreeFiles, folder: string, known: Known) {
  const naming = await textsOf(
    files,
    NAMING_FILES.map((name) => joinPaths(folder, name)),
  );
  const module = known.DJANGO_SETTINGS_MODULE ?? naming.map(({ text }) => NAMES_SETTINGS.exec(text)?.[1]).find(Boolean);
  const fileOf = (name: string, from: string) => {
    const [, dots = "", rest = ""] = /^(\.*)(.*)/.exec(name) ?? [];
    const roots = dots
      ? [posix.join(folderOf(from), "../".repeat(dots.length - 1))]
      : [folder, joinPaths(folder, "src")];
    const stems = roots.map((root) => joinPaths(root, rest.replaceAll(".", "/")));
    return stems.flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]).find((path) => files.has(path)) ?? [];
  };
  const paths = new Set(module ? [fileOf(module, "")].flat() : []);
  const found: { path: string; text: string }[] = [];
  for (const path of paths) {
    const text = ((await files.text(path)) ?? "").replace(/^\s*#.*/gm, "");
    found.push({ path, text });
    for (const [, name = ""] of text.matchAll(/^\s*from ([\w.]+) import \*/gm)) {
      for (const next of [fileOf(name, path)].flat()) paths.add(next);
    }
  }
  return found;
}

/** The innermost braces around a place in the text. */
function dictionaryAt(text: string, index: number): string {
  const edge = (step: 1 | -1, closer: string) => {
    let at = index;
    for (let depth = 0; text[at] !== undefined && (depth > 0 || text[at] !== closer); at += step) {
      if ("{}".includes(text[at] ?? "")) depth += text[at] === closer ? -1 : 1;
    }
    return at;
  };
  return text.slice(edge(-1, "{") + 1, edge(1, "}"));
}

function databasesIn(text: string, source: string, known: Known): ServicePlan[] {
  return [...text.matchAll(ENGINE)].map(({ 1: engine, index }) => {
    const kind = engine === "mysql" ? "mysql" : "postgresql";
    const dictionary = dictionaryAt(text, index);
    const variables: ServicePlan["variables"] = [];
    /** `ours` is what a variable is set to if the settings require it and nothing else gives it. */
    const setting = (key: string, ours: string): string | undefined => {
      const written =
        new RegExp(`["']${key}["']\\s*:\\s*((?:\\([^)]*\\)|"[^"]*"|'[^']*'|[^,\\n("'])*)`).exec(dictionary)?.[1] ?? "";
      const strings = [...written.matchAll(STRING)].map(([, , each = ""]) => each);
      const number = /\b\d+\b/.exec(written.replace(STRING, ""))?.[0];
      const [name, fallback = number] = strings;
      if (!name || !LOOKS_UP.test(written)) return name ?? number;
      const value = known[name] ?? fallback;
      if (value === undefined) variables.push({ name, value: ours, source });
      return value ?? ours;
    };
    const address: Address = {
      database: setting("NAME", "app"),
      user: setting("USER", "app"),
      password: setting("PASSWORD", "app"),
      host: setting("HOST", "127.0.0.1"),
      port: portIn(setting("PORT", String(usualPort(kind)))),
    };
    const extensions = engine === "postgis" ? [engine] : [];
    return { services: serviceAt(kind, address, source).map((each) => ({ ...each, extensions })), variables };
  });
}

/** Settings that take their whole database from a variable, and have no default. */
function urlLookupIn(text: string, source: string, known: Known): ServicePlan[] {
  const found = URL_LOOKUP.exec(text);
  const name = found?.[1] ?? "DATABASE_URL";
  if (!found || name in known) return [];
  const value = "postgres://app:app@127.0.0.1:5432/app";
  return [{ services: servicesInUrls(value, source), variables: [{ name, value, source }] }];
}

/** `known` are the variables that tests will have. */
export async function djangoPlans(files: TreeFiles, folder: string, known: Known): Promise<ServicePlan[]> {
  const settings = await settingsFiles(files, folder, known);
  // Test settings often replace the databases of those that they import.
  const deciding = settings.findIndex(({ text }) => /^DATABASES\s*=/m.test(text));
  return settings.flatMap(({ path, text }, index) => {
    const inUrls = servicesInUrls(text, path);
    if (deciding >= 0 && index > deciding)
      return { services: inUrls.filter(({ kind }) => kind === "redis"), variables: [] };
    return [...databasesIn(text, path, known), ...urlLookupIn(text, path, known), { services: inUrls, variables: [] }];
  });
}
