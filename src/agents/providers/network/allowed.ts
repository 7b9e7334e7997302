// What network an agent gets.
import type { Notice } from "../../../core/errors.js";
import { ANY_HOST, checkedHosts, type HostRule, hostRuleOf, isLocalhost } from "../../../core/hosts.js";
import type { Login, Provider } from "../provider.js";

/** The hosts that it may reach, or else the whole network. */
export type Network = { hosts: HostRule[] } | { hosts?: undefined; warning?: Notice };

/** The hosts that the user lets every agent reach. */
export function extraHosts({ REPOPILOT_AGENT_HOSTS: given = "" }: NodeJS.ProcessEnv): string[] {
  return checkedHosts(given.split(/[\s,]+/).filter(Boolean), "REPOPILOT_AGENT_HOSTS");
}

/** The servers that an agent's variables name. */
function endpointsOf({ env }: Login): HostRule[] {
  const isEndpoint = ([name, value]: [string, string]) =>
    /(URL|ENDPOINT|API_BASE)$/.test(name) && /^https?:/i.test(value);
  return Object.entries(env)
    .filter(isEndpoint)
    .flatMap(([, value]) => hostRuleOf(value) ?? []);
}

/** The sandbox's relay has no rights, and listens only on IPv4. */
const isBeyondRelay = ({ name, ports }: HostRule) =>
  name === "[::1]" || (isLocalhost(name) && ports.some((port) => port < 1024));

/** `named` are the hosts that a person allowed. A server that the agent's variables name is allowed by itself. */
export function networkFor({ name, hosts, isCustom }: Provider, login: Login, named: readonly string[]): Network {
  const openSince = (why: string, hint: string) => ({
    warning: { code: "open-network", message: `${name} had the whole network, since ${why}.`, hint },
  });
  const [own, endpoints] = [hosts?.(login), endpointsOf(login)];
  if (named.includes(ANY_HOST)) return {};
  if (named.length === 0 && (!own || isCustom))
    return openSince("the hosts that it needs are not known", "Name them with --allow-host or REPOPILOT_AGENT_HOSTS.");
  if (named.length === 0 && endpoints.some(isBeyondRelay))
    return openSince("its local server cannot be reached otherwise", "Serve it on 127.0.0.1, at a port above 1023.");
  return { hosts: [...endpoints, ...[...(own ?? []), ...named].flatMap((each) => hostRuleOf(each) ?? [])] };
}
