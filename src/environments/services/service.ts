// The servers that a project's tests need, as data.
import { groupBy, unique } from "../../core/collections.js";
import type { ServiceKind } from "../../core/config.js";

export type { ServiceKind };

export interface Login {
  user: string;
  password: string;
}

export interface Service {
  kind: ServiceKind;
  port: number;
  /** As an image's tag gives it: `16` or `8.0.36`. */
  version?: string;
  /** Names for the loopback besides localhost, such as a Compose service's. */
  hosts: string[];
  /** Redis takes only the password. */
  logins: Login[];
  databases: string[];
  /** PostgreSQL's that are packaged apart from it. */
  extensions: string[];
  /** SQL and shell scripts, from the repository's root, that run once the server is up. */
  scripts: string[];
  /** The files that say all this. */
  sources: string[];
}

export interface Variable {
  name: string;
  value: string;
  source: string;
}

export interface ServicePlan {
  services: Service[];
  /** How tests find the services. */
  variables: Variable[];
}

export const NO_SERVICES: ServicePlan = { services: [], variables: [] };

const USUAL_PORTS: Record<ServiceKind, number> = { postgresql: 5432, mysql: 3306, mariadb: 3306, redis: 6379 };
const LOOPBACK = /^(|localhost|127\.0\.0\.1|0\.0\.0\.0|\[?::1\]?|\/.*)$/i;
const CONTAINER_NAME = /^([a-z_][\w-]*|host\.docker\.internal)$/i;

/** A client cannot tell the two apart, so an address says only `mysql`. */
export function protocolOf(kind: ServiceKind): Exclude<ServiceKind, "mariadb"> {
  return kind === "mariadb" ? "mysql" : kind;
}

export function usualPort(kind: ServiceKind): number {
  return USUAL_PORTS[kind];
}

export function portIn(text: unknown): number | undefined {
  const port = Number(text);
  return Number.isInteger(port) && port > 0 && port < 2 ** 16 ? port : undefined;
}

export interface Address {
  host?: string;
  port?: number;
  user?: string;
  password?: string;
  database?: string;
}

/** Nothing for another machine's address, which is no server of the tests'. */
export function serviceAt(kind: ServiceKind, address: Address, source: string): Service[] {
  const { host = "", port = usualPort(kind), user = "", password = "", database = "" } = address;
  if (!LOOPBACK.test(host) && !CONTAINER_NAME.test(host)) return [];
  const service = {
    kind,
    port,
    hosts: LOOPBACK.test(host) ? [] : [host],
    logins: user || password ? [{ user, password }] : [],
    databases: database && kind !== "redis" ? [database] : [],
  };
  return [{ ...service, extensions: [], scripts: [], sources: [source] }];
}

const SCHEMES: [RegExp, ServiceKind][] = [
  [/^(postgres|postgis|psql|pgsql)/, "postgresql"],
  [/^(mysql|mariadb)/, "mysql"],
  [/^(redis|valkey)(cache)?:/, "redis"],
];

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Every URL of a known server in the text. */
export function servicesInUrls(text: string, source: string): Service[] {
  return [...text.matchAll(/\b[a-z][a-z0-9+]*:\/\/[^\s"'`,;)]*/g)].flatMap(([written]) => {
    const kind = SCHEMES.find(([scheme]) => scheme.test(written))?.[1];
    if (!kind || /[{}$]/.test(written) || !URL.canParse(written)) return [];
    const { hostname, port, username, password, pathname, searchParams } = new URL(written);
    const address = {
      host: hostname,
      port: portIn(port),
      user: decoded(username) || (searchParams.get("user") ?? ""),
      password: decoded(password) || (searchParams.get("password") ?? ""),
      database: decoded(pathname.slice(1)),
    };
    return serviceAt(kind, address, source);
  });
}

/** One server for each port. Where two facts disagree, the earlier holds. */
export function merged(facts: readonly Service[]): Service[] {
  return [...groupBy(facts, ({ port }) => port).values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const isAlike = ({ kind }: Service) => protocolOf(kind) === protocolOf(first.kind);
    const here = [first, ...rest.filter(isAlike)];
    // A container is known by its published port and by its own, so each server of a kind is told all about that kind.
    const alike = unique([...here, ...facts.filter(isAlike)]);
    const all = (from: Service[], pick: (service: Service) => string[]) => unique(from.flatMap(pick));
    const model = alike.find(({ version, kind }) => version || kind === "mariadb") ?? first;
    const logins = (first.kind === "redis" ? here : alike).flatMap((each) => each.logins);
    return {
      kind: model.kind,
      port: first.port,
      version: model.version,
      hosts: all(here, ({ hosts }) => hosts),
      logins: logins.filter(({ user }, index) => logins.findIndex((each) => each.user === user) === index),
      databases: all(alike, ({ databases }) => databases),
      extensions: all(alike, ({ extensions }) => extensions),
      scripts: all(alike, ({ scripts }) => scripts),
      sources: all(here, ({ sources }) => sources),
    };
  });
}
