import { unique } from "../../../core/collections.js";
import { quoted, shellLine } from "../../../core/shell.js";
import { inspectByVersion, installedUnder } from "../../toolchains/installed.js";
import type { Service } from "../service.js";
import type { Server } from "./server.js";

const SOCKET_FOLDER = "/var/run/postgresql";
/** A client that is given no name uses the system user's. */
const SYSTEM_USER = "sandbox";
/** The official image sorts text as American English does, and tests come to rely on that. */
const LOCALES = [
  "--locale=en_US.UTF-8",
  "--locale=C.UTF-8 --locale-provider=icu --icu-locale=en-US",
  "--locale=C.UTF-8",
];
const SETTINGS = [
  ...["listen_addresses=*", `unix_socket_directories=/tmp,${SOCKET_FOLDER}`, "max_connections=200"],
  // The data is thrown away, and is held in memory meanwhile.
  ...["fsync=off", "synchronous_commit=off", "full_page_writes=off", "max_wal_size=128MB", "log_min_messages=log"],
];

const identifier = (name: string) => `"${name.replaceAll('"', '""').replace(/\s/g, " ")}"`;

function statementsOf({ logins, databases }: Service): string[] {
  const users = unique([SYSTEM_USER, ...logins.map(({ user }) => user)]).filter((user) => user && user !== "postgres");
  const own = unique([SYSTEM_USER, ...databases]).filter((name) => !/^(postgres|template[01])$/.test(name));
  return [
    ...users.map((user) => `CREATE ROLE ${identifier(user)} LOGIN SUPERUSER CREATEDB CREATEROLE`),
    ...own.map((name) => `CREATE DATABASE ${identifier(name)}`),
  ];
}

const firstLogin = ({ logins, databases, port }: Service) => ({
  user: logins[0]?.user || "postgres",
  database: databases[0] ?? "postgres",
  port: String(port),
});

export const postgresql: Server = {
  oldest: "10",
  socketFolder: SOCKET_FOLDER,
  ready: "database system is ready to accept connections",
  tool: ({ extensions }) => ({
    name: "postgresql",
    series: ["17", "16", "18"],
    conda: { name: "postgresql", program: "bin/postgres", extras: extensions },
    inspect: inspectByVersion(["--version"]),
    ownParts: () => ["bin/postgres", "bin/initdb", "bin/psql", "lib", "share/postgresql"],
    candidates: async () =>
      extensions.length > 0
        ? []
        : [{ program: "postgres" }, ...(await installedUnder(["/usr/lib/postgresql"], "bin/postgres"))],
  }),
  initialise(service, { bin, data }) {
    const initdb = shellLine(
      `${bin}/initdb`,
      "-D",
      data,
      "-U",
      "postgres",
      "--auth=trust",
      "--encoding=UTF8",
      "--nosync",
    );
    const single = shellLine(`${bin}/postgres`, "--single", "-F", "-D", data, "-c", "exit_on_error=on", "postgres");
    const statements = statementsOf(service).map(quoted).join(" ");
    return `(${LOCALES.map((locale) => `TZ=UTC ${initdb} ${locale}`).join(" || ")}) && printf '%s\\n' ${statements} | ${single}`;
  },
  start: ({ port }, { bin, data }) => [
    ...[`${bin}/postgres`, "-D", data, "-p", String(port)],
    ...SETTINGS.flatMap((setting) => ["-c", setting]),
  ],
  client(service, { bin }) {
    const { user, database, port } = firstLogin(service);
    return [`${bin}/psql`, "-q", "-h", "127.0.0.1", "-p", port, "-U", user, "-d", database];
  },
  scriptVariables(service) {
    const { user, database, port } = firstLogin(service);
    return { POSTGRES_USER: user, POSTGRES_DB: database, PGUSER: user, PGPORT: port };
  },
};
