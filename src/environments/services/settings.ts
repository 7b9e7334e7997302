// The servers that frameworks' settings name.
import { posix } from "node:path";
import { folderOf, isWithin, joinPaths } from "../../core/paths.js";
import { type TreeFiles, textsOf } from "../../git/tree-files.js";
import { readEnvFile } from "./compose.js";
import { djangoPlans } from "./django.js";
import { portIn, type ServicePlan, serviceAt, servicesInUrls } from "./service.js";

const SPRING = /(^|\/)src\/(test|main)\/resources\/application(-test)?\.(properties|ya?ml)$/;
const PRISMA = /datasource\s+\w+\s*\{[^}]*provider\s*=\s*"(postgresql|mysql)"[^}]*env\("(\w+)"\)/;

type Known = Record<string, string>;

function springPlan({ path, text }: { path: string; text: string }, known: Known): ServicePlan {
  const filled = text
    .replace(/^\s*#.*/gm, "")
    .replace(/\$\{(\w+):([^}]*)\}/g, (_, name: string, fallback: string) => known[name] ?? fallback);
  const setting = (group: string, key: string) =>
    new RegExp(
      `${group}(?:\\.|:\\s*\\n(?:[ \\t]+.*\\r?\\n){0,8}?[ \\t]+)${key}[ \\t]*[=:][ \\t]*["']?([^\\s"']*)`,
    ).exec(filled)?.[1];
  const [user, password = ""] = [setting("datasource", "username"), setting("datasource", "password")];
  const databases = servicesInUrls(filled, path).map((each) =>
    user && each.kind !== "redis" ? { ...each, logins: [{ user, password }] } : each,
  );
  const host = setting("redis", "host");
  const redis = host ? serviceAt("redis", { host, port: portIn(setting("redis", "port")) }, path) : [];
  return { services: [...databases, ...redis], variables: [] };
}

function prismaPlans({ path, text }: { path: string; text: string }, known: Known): ServicePlan[] {
  const [, provider, name] = PRISMA.exec(text) ?? [];
  if (!name || name in known) return [];
  const value = `${provider}://app:app@127.0.0.1/app`;
  return [{ services: servicesInUrls(value, path), variables: [{ name, value, source: path }] }];
}

/** `known` are the variables that tests will have. */
export async function settingsPlans(files: TreeFiles, folder: string, known: Known): Promise<ServicePlan[]> {
  const own = files.paths.filter((path) => isWithin(path, folder));
  // The project loads these itself.
  const dotenv = [".env.test", ".env.testing", ".env"]
    .map((name) => joinPaths(folder, name))
    .find((path) => files.has(path));
  const loaded = dotenv ? await readEnvFile(files, dotenv) : {};
  const all = { ...loaded, ...known };
  const isPrisma = (path: string) =>
    posix.basename(path) === "schema.prisma" && folderOf(path) === joinPaths(folder, "prisma");
  const forTests = (path: string) => Number(/test/.test(path));
  const spring = own.filter((path) => SPRING.test(path)).sort((a, b) => forTests(b) - forTests(a));
  return [
    { services: servicesInUrls(Object.values(loaded).join("\n"), dotenv ?? ""), variables: [] },
    ...(await djangoPlans(files, folder, all)),
    ...(await textsOf(files, spring)).map((file) => springPlan(file, all)),
    ...(await textsOf(files, own.filter(isPrisma))).flatMap((file) => prismaPlans(file, all)),
  ];
}
