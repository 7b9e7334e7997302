// What Compose files and workflows have in common: a server's image and variables, and the variables of its clients.
import { entriesOf } from "../manifests.js";
import {
  portIn,
  type Service,
  type ServiceKind,
  serviceAt,
  servicesInUrls,
  usualPort,
  type Variable,
} from "./service.js";

export interface Container {
  name: string;
  image: string;
  env: Record<string, string>;
  /** In the short form, `HOST:CONTAINER`. */
  ports: string[];
  command: string;
}

const IMAGES: [RegExp, ServiceKind, string[]][] = [
  [/^postgis$/, "postgresql", ["postgis"]],
  [/^pgvector$/, "postgresql", ["pgvector"]],
  [/^(postgres(ql)?|pgautoupgrade)$/, "postgresql", []],
  [/^(mysql(-server)?|percona(-server)?)$/, "mysql", []],
  [/^mariadb$/, "mariadb", []],
  [/^(redis|valkey)$/, "redis", []],
];
const ABOUT_SERVICES =
  /(^|_)(DB|DATABASES?|POSTGRES(QL)?|MYSQL|MARIADB|SQL|REDIS|VALKEY|SECRET_KEY)(_|$)|^(TEST_?)?(PG|DB)[A-Z_]+$/i;

function addressOf(kind: ServiceKind, { env, command }: Container) {
  const read = (names: RegExp) => Object.entries(env).find(([name]) => names.test(name))?.[1];
  if (kind === "redis") {
    return [{ password: /--requirepass[ =]["']?([^\s"']+)/.exec(command)?.[1] ?? read(/^REDIS_PASSWORD$/) }];
  }
  if (kind === "postgresql") {
    const user = read(/^POSTGRES(QL)?_USER(NAME)?$/) || "postgres";
    return [
      { user, password: read(/^POSTGRES(QL)?_PASSWORD$/), database: read(/^POSTGRES(QL)?_(DB|DATABASE)$/) || user },
    ];
  }
  const mysql = (name: string) => read(new RegExp(`^(MYSQL|MARIADB)_${name}$`));
  return [
    { user: "root", password: mysql("ROOT_PASSWORD"), database: mysql("DATABASE") },
    ...(mysql("USER") ? [{ user: mysql("USER"), password: mysql("PASSWORD") }] : []),
  ];
}

/** `byName` is for clients in another container, which use the server's own port. */
export function servicesOf(container: Container, source: string, byName = false): Service[] {
  const [, name = "", tag = ""] = /([^/:@]+)(?::([^/@]*))?(?:@.*)?$/.exec(container.image) ?? [];
  const [, kind, extensions = []] = IMAGES.find(([pattern]) => pattern.test(name)) ?? [];
  if (!kind || /sentinel/.test(container.name + container.command)) return [];
  const versionIn = name === "pgvector" ? /pg(\d+)/ : /^(\d+(\.\d+)*)/;
  const version = name === "valkey" ? undefined : versionIn.exec(tag)?.[1];
  const stated = /(?:--port[ =]|-p )(\d+)/.exec(container.command)?.[1] ?? container.env.PGPORT;
  const own = portIn(stated) ?? usualPort(kind);
  const mappings = container.ports.map((each) =>
    each
      .replace(/\/tcp$/, "")
      .split(":")
      .reverse(),
  );
  const published = portIn(mappings.find(([inside]) => portIn(inside) === own)?.[1]);
  const port = byName ? own : (published ?? own);
  return addressOf(kind, container)
    .flatMap((address) => serviceAt(kind, { ...address, host: container.name, port }, source))
    .map((service) => ({ ...service, version, extensions }));
}

export function textValues(table: unknown): Record<string, string> {
  const plain = entriesOf(table).filter(([, value]) => typeof value !== "object");
  return Object.fromEntries(plain.map(([name, value]) => [name, String(value)]));
}

/** Others may steer the test runner, or name a service that does not run here. */
export function variablesForServices(env: Record<string, string>, source: string): Variable[] {
  return Object.entries(env)
    .filter(([name, value]) => /^[A-Za-z_]\w*$/.test(name) && !value.includes("\0"))
    .filter(([name, value]) =>
      value.includes("://") ? servicesInUrls(value, source).length > 0 : ABOUT_SERVICES.test(name),
    )
    .map(([name, value]) => ({ name, value, source }));
}
