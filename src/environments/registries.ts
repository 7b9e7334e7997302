import { existsSync, readFileSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { unique } from "../core/collections.js";
import { INSIDE, type Mount } from "../sandbox/sandbox.js";

const VARIABLES = new RegExp(
  `^(${[
    "(https?|all|no)_proxy",
    "pip_(index_url|extra_index_url|trusted_host|default_timeout|no_index|find_links)",
    "uv_(index\\w*|default_index|extra_index_url|native_tls|insecure_host|find_links|http_timeout)",
    "poetry_(repositories|http_basic)_\\w+",
    "npm_config_(registry|@.+:registry|strict_ssl|(https_|no)?proxy)",
    "yarn_(registry|npm_registry_server|https?_proxy|unsafe_http_whitelist)",
    "go(proxy|private|noproxy|sumdb|nosumdb|insecure)",
    "cargo_(registries_\\w+|http_(proxy|timeout)|net_git_fetch_with_cli)",
  ].join("|")})$`,
  "i",
);
const PATH_VARIABLES =
  /^(SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|(GIT_SSL|CARGO_HTTP)_CAINFO|PIP_(CERT|CONFIG_FILE)|(PIP|UV)_FIND_LINKS|UV_CONFIG_FILE|NPM_CONFIG_CAFILE)$/i;
/** Settings files, from the home folder. Each is shown at the second path if it has one. */
const HOME_FILES = [
  [".npmrc"],
  [".yarnrc"],
  [".yarnrc.yml"],
  [".config/pnpm/rc"],
  [".config/pip/pip.conf"],
  [".pip/pip.conf"],
  [".config/uv/uv.toml"],
  [".config/go/env"],
  ["Library/Application Support/pip/pip.conf", ".config/pip/pip.conf"],
  ["Library/Application Support/go/env", ".config/go/env"],
];
const SYSTEM_FILES = ["/etc/pip.conf", "/etc/uv/uv.toml"];
const NAMED_CERTIFICATE = /^\s*(?:cafile|cert|client-cert|httpsCaFilePath)\s*[=: ]\s*"?(\/[^"\r\n]+?)"?\s*$/gm;

const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

/** The user's registry, proxy and certificate settings: all that a networked step sees of theirs. */
export function networkSettings(user: NodeJS.ProcessEnv): { env: Record<string, string>; mounts: Mount[] } {
  const env: Record<string, string> = {};
  const mounts: Mount[] = [];
  for (const [name, value = ""] of Object.entries(user)) {
    if (PATH_VARIABLES.test(name) && isAbsolute(value)) {
      if (!existsSync(value)) continue;
      env[name] = `/repopilot/settings/${name}`;
      mounts.push({ source: value, target: env[name] });
    } else if (VARIABLES.test(name)) env[name] = value;
  }
  const files = [
    ...SYSTEM_FILES.map((path) => ({ source: path, target: path })),
    ...HOME_FILES.map(([path = "", shown = path]) => ({
      source: join(user.HOME ?? "/", path),
      target: `${INSIDE.home}/${shown}`,
    })),
  ].filter(({ source }) => isFile(source));
  const texts = files.map(({ source }) => readFileSync(source, "utf8")).join("\n");
  const certificates = unique([...texts.matchAll(NAMED_CERTIFICATE)].map(([, path = ""]) => path)).filter(
    (path) => isFile(path) && !path.startsWith("/etc/ssl/certs/"),
  );
  return {
    env: { ...borrowedMirrors(env, texts), ...env },
    mounts: [
      ...mounts,
      ...new Map(files.map((file) => [file.target, file])).values(),
      ...certificates.map((path) => ({ source: path, target: path })),
    ],
  };
}

/** A user who has only pip or npm has told only those of their mirror and its certificate, which the managers that we fetch need too. */
function borrowedMirrors(env: Record<string, string>, settings: string): Record<string, string> {
  const last = (pattern: RegExp) => [...settings.matchAll(pattern)].at(-1)?.[1];
  const index = env.PIP_INDEX_URL ?? last(/^index[-_]url\s*[=:]\s*(https?:\S+)/gm);
  const registry = env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY ?? last(/^registry\s*=\s*(https?:\S+)/gm);
  const certificate = env.PIP_CERT ?? env.SSL_CERT_FILE ?? last(/^cert\s*[=:]\s*(\/\S+)/gm);
  const uvHasIndex = env.UV_INDEX_URL !== undefined || /^\[\[index\]\]/m.test(settings);
  return {
    ...(index && !uvHasIndex && { UV_DEFAULT_INDEX: index }),
    ...(certificate && { REQUESTS_CA_BUNDLE: certificate }),
    ...(registry && !settings.includes("npmRegistryServer") && { YARN_NPM_REGISTRY_SERVER: registry }),
  };
}
