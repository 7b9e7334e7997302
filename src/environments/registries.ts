import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { INSIDE, type Mount } from "../sandbox/sandbox.js";

const VARIABLES =
  /^((https?|all|no)_proxy|pip_(index_url|extra_index_url|trusted_host|default_timeout)|uv_(index\w*|default_index|extra_index_url|native_tls)|npm_config_registry)$/i;
const PATH_VARIABLES = /^(SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|PIP_CERT)$/;
const HOME_FILES = [".npmrc", ".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml"];

/** The user's registry, proxy and certificate settings: all that a networked step sees of theirs. */
export function networkSettings(user: NodeJS.ProcessEnv): { env: Record<string, string>; mounts: Mount[] } {
  const env: Record<string, string> = {};
  const mounts: Mount[] = [];
  for (const [name, value = ""] of Object.entries(user)) {
    if (VARIABLES.test(name)) env[name] = value;
    if (PATH_VARIABLES.test(name) && isAbsolute(value) && existsSync(value)) {
      env[name] = `/repopilot/settings/${name}`;
      mounts.push({ source: value, target: env[name] });
    }
  }
  for (const file of HOME_FILES) {
    const source = join(user.HOME ?? "/", file);
    if (existsSync(source)) mounts.push({ source, target: `${INSIDE.home}/${file}` });
  }
  return { env, mounts };
}
