import type { InstallRules } from "../../environments/install-rules.js";

export const nodeInstall: InstallRules = {
  registries: {
    variables:
      /^(p?npm_config_(registry|@.+:registry|strict_ssl|(https_|no)?proxy)|yarn_(registry|npm_registry_server|https?_proxy|unsafe_http_whitelist))$/i,
    pathVariables: /^(NODE_EXTRA_CA_CERTS|NPM_CONFIG_CAFILE)$/i,
    homeFiles: [[".npmrc"], [".yarnrc"], [".yarnrc.yml"], [".config/pnpm/rc"]],
    borrowed(env, settings): Record<string, string> {
      const stated = [...settings.matchAll(/^registry\s*=\s*(https?:\S+)/gm)].at(-1)?.[1];
      const registry = env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY ?? stated;
      return registry && !settings.includes("npmRegistryServer") ? { YARN_NPM_REGISTRY_SERVER: registry } : {};
    },
  },
  dependencyFolder: {
    name: "node_modules",
    beside: "package.json",
    scratch: [".cache", ".tmp", ".vite", ".vite-temp"],
  },
  bookkeeping: /(^|\/)(\.yarn\/install-state\.gz|package-lock\.json|pnpm-lock\.yaml|bun\.lockb?)$/,
};
