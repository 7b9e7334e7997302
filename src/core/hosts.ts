// Which hosts an agent may reach.
import { UserError } from "./errors.js";

/** Stands for the whole network, with no proxy. */
export const ANY_HOST = "*";
const WEB_PORTS = [80, 443];

export interface HostRule {
  /** In lower case. `*.example.com` is every host below example.com. */
  name: string;
  ports: number[];
}

const tidy = (hostname: string) => hostname.toLowerCase().replace(/\.$/, "");

/** From a name, a name with a port, or a URL. Undefined for anything else. */
export function hostRuleOf(given: string): HostRule | undefined {
  const text = given.trim();
  const isUrl = /^https?:\/\//i.test(text);
  // The URL parser would drop the usual port of the scheme that is put before a bare name.
  const [, name = "", port] = /^([^/@?#\s]*?)(?::(\d+))?$/.exec(text) ?? [];
  const address = isUrl ? text : `http://${name}`;
  if (!URL.canParse(address) || (port !== undefined && !(Number(port) >= 1 && Number(port) <= 65_535)))
    return undefined;
  const url = new URL(address);
  if (!/^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/.test(tidy(url.hostname))) return undefined;
  const urlPort = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  return { name: tidy(url.hostname), ports: isUrl ? [urlPort] : port ? [Number(port)] : WEB_PORTS };
}

/** A name for this machine, which a sandbox has its own meaning for. */
export const isLocalhost = (name: string) => name === "localhost" || name === "127.0.0.1";

/** The hosts that a person named with `source`, without any path or password. Throws a `UserError` for a bad one. */
export function checkedHosts(given: readonly string[], source: string): string[] {
  return given.map((text) => {
    if (text.trim() === ANY_HOST) return ANY_HOST;
    const rule = hostRuleOf(text);
    if (rule && rule.ports !== WEB_PORTS) return `${rule.name}:${rule.ports[0]}`;
    if (rule && !isLocalhost(rule.name)) return rule.name;
    const hint = "A host looks like example.com, *.example.com or localhost:8080. '*' is the whole network.";
    throw new UserError(
      "bad-usage",
      `${source} names ${rule ? "this machine without a port" : "something that is not a host"}.`,
      hint,
    );
  });
}

export function allowsHost(rules: readonly HostRule[], hostname: string, port: number): boolean {
  const host = tidy(hostname);
  return rules.some(
    ({ name, ports }) => ports.includes(port) && (name.startsWith("*.") ? host.endsWith(name.slice(1)) : host === name),
  );
}
