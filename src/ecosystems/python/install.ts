import type { InstallRules } from "../../environments/install-rules.js";

export const pythonInstall: InstallRules = {
  registries: {
    variables:
      /^(pip_(index_url|extra_index_url|trusted_host|default_timeout|no_index|find_links)|uv_(index\w*|default_index|extra_index_url|native_tls|insecure_host|find_links|http_timeout)|poetry_(repositories|http_basic)_\w+)$/i,
    pathVariables: /^(REQUESTS_CA_BUNDLE|PIP_(CERT|CONFIG_FILE)|(PIP|UV)_FIND_LINKS|UV_CONFIG_FILE)$/i,
    homeFiles: [
      [".config/pip/pip.conf"],
      [".pip/pip.conf"],
      [".config/uv/uv.toml"],
      ["Library/Application Support/pip/pip.conf", ".config/pip/pip.conf"],
    ],
    systemFiles: ["/etc/pip.conf", "/etc/uv/uv.toml"],
    borrowed(env, settings) {
      const last = (pattern: RegExp) => [...settings.matchAll(pattern)].at(-1)?.[1];
      const index = env.PIP_INDEX_URL ?? last(/^index[-_]url\s*[=:]\s*(https?:\S+)/gm);
      const certificate = env.PIP_CERT ?? env.SSL_CERT_FILE ?? last(/^cert\s*[=:]\s*(\/\S+)/gm);
      const uvHasIndex = env.UV_INDEX_URL !== undefined || /^\[\[index\]\]/m.test(settings);
      return {
        ...(index && !uvHasIndex && { UV_DEFAULT_INDEX: index }),
        ...(certificate && { REQUESTS_CA_BUNDLE: certificate }),
      };
    },
  },
  dependencyFolder: { marker: "pyvenv.cfg" },
  bookkeeping: /(^|\/)([^/]*\.egg-info\/.*|_{0,2}version_{0,2}\.py)$/,
  discarded: ["__pycache__"],
};
