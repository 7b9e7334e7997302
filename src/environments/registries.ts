import { existsSync, readFileSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { unique } from "../core/collections.js";
import { INSIDE, type Mount } from "../sandbox/sandbox.js";
import type { InstallRules, RegistryRules } from "./install-rules.js";

const SHARED: RegistryRules = {
  variables: /^(https?|all|no)_proxy$/i,
  pathVariables: /^(SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|GIT_SSL_CAINFO)$/i,
};
const NAMED_CERTIFICATE = /^\s*(?:cafile|cert|client-cert|httpsCaFilePath)\s*[=: ]\s*"?(\/[^"\r\n]+?)"?\s*$/gm;

const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

/** The user's registry, proxy and certificate settings: all that a networked step sees of theirs. */
export function networkSettings(
  user: NodeJS.ProcessEnv,
  ecosystems: readonly InstallRules[],
): { env: Record<string, string>; mounts: Mount[] } {
  const rules = [SHARED, ...ecosystems.flatMap(({ registries }) => registries ?? [])];
  const env: Record<string, string> = {};
  const mounts: Mount[] = [];
  for (const [name, value = ""] of Object.entries(user)) {
    if (rules.some(({ pathVariables }) => pathVariables?.test(name)) && isAbsolute(value)) {
      if (!existsSync(value)) continue;
      env[name] = `/repopilot/settings/${name}`;
      mounts.push({ source: value, target: env[name] });
    } else if (rules.some(({ variables }) => variables?.test(name))) env[name] = value;
  }
  const files = [
    ...rules.flatMap(({ systemFiles = [] }) => systemFiles).map((path) => ({ source: path, target: path })),
    ...rules
      .flatMap(({ homeFiles = [] }) => homeFiles)
      .map(([path, shown = path]) => ({
        source: join(user.HOME ?? "/", path),
        target: `${INSIDE.home}/${shown}`,
      })),
  ].filter(({ source }) => existsSync(source));
  const texts = files.map(({ source }) => (isFile(source) ? readFileSync(source, "utf8") : "")).join("\n");
  const certificates = unique([...texts.matchAll(NAMED_CERTIFICATE)].map(([, path = ""]) => path)).filter(
    (path) => isFile(path) && !path.startsWith("/etc/ssl/certs/"),
  );
  return {
    env: Object.assign({}, ...rules.map(({ borrowed }) => borrowed?.(env, texts)), env),
    mounts: [
      ...mounts,
      ...new Map(files.map((file) => [file.target, file])).values(),
      ...certificates.map((path) => ({ source: path, target: path })),
    ],
  };
}
