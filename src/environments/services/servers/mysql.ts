import { dirname } from "node:path";
import { shellLine } from "../../../core/shell.js";
import { inspectByVersion } from "../../toolchains/installed.js";
import type { Service } from "../service.js";
import type { Places, Server } from "./server.js";

const SOCKET_FOLDER = "/var/run/mysqld";
/** The data is thrown away, and is held in memory meanwhile. */
const SETTINGS = [
  ...["--skip-log-bin", "--performance-schema=OFF", "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0"],
  ...["--innodb-use-native-aio=0", "--character-set-server=utf8mb4"],
];
const OF_MYSQL = [...SETTINGS, "--loose-mysqlx=OFF", "--loose-innodb-redo-log-capacity=32M"];
const OF_MARIADB = [...SETTINGS, "--innodb-log-file-size=32M"];

const literal = (text: string) => `'${text.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n")}'`;
const rootPassword = ({ logins }: Service) => logins.find(({ user }) => user === "root")?.password ?? "";
const socketOf = ({ port }: Service) => `${SOCKET_FOLDER}/mysqld${port === 3306 ? "" : port}.sock`;

/** Each user may do anything, since test runners make databases of their own. */
function statementsOf(service: Service): string[] {
  const others = service.logins.filter(({ user }) => user && user !== "root");
  return [
    "DELETE FROM mysql.user WHERE user IN ('', 'root')",
    "FLUSH PRIVILEGES",
    ...[{ user: "root", password: rootPassword(service) }, ...others].flatMap(({ user, password }) => [
      `CREATE USER ${literal(user)}@'%' IDENTIFIED BY ${literal(password)}`,
      `GRANT ALL ON *.* TO ${literal(user)}@'%' WITH GRANT OPTION`,
    ]),
    ...service.databases.map((name) => `CREATE DATABASE IF NOT EXISTS \`${name.replaceAll("`", "``")}\``),
    "SHUTDOWN",
  ];
}

interface Flavour {
  program: string;
  settings: string[];
  client(bin: string): string;
  /** Makes the system tables. */
  install(places: Places): string[];
}

function serverOf({ program, settings, client, install }: Flavour): Omit<Server, "tool" | "oldest"> {
  const start: Server["start"] = (service, { bin, data }) => [
    ...[`${bin}/${program}`, "--no-defaults", `--datadir=${data}`, ...settings],
    ...[`--port=${service.port}`, `--socket=${socketOf(service)}`, "--pid-file=pid", "--secure-file-priv="],
  ];
  return {
    socketFolder: SOCKET_FOLDER,
    ready: "ready for connections",
    start,
    initialise: (service, places) =>
      [
        shellLine(...install(places), `--datadir=${places.data}`, ...settings),
        `${shellLine("printf", "%s;\\n", ...statementsOf(service))} > /tmp/users.sql`,
        shellLine(...start(service, places), "--skip-networking", "--init-file=/tmp/users.sql"),
      ].join(" && "),
    client: (service, { bin }) => [
      ...[client(bin), "--no-defaults", `--socket=${socketOf(service)}`, "--user=root", "--force"],
      ...[`--password=${rootPassword(service)}`, ...service.databases.slice(0, 1)],
    ],
    scriptVariables: (service) => ({
      MYSQL_ROOT_PASSWORD: rootPassword(service),
      MYSQL_DATABASE: service.databases[0] ?? "",
      MYSQL_UNIX_PORT: socketOf(service),
    }),
  };
}

export const mysql: Server = {
  ...serverOf({
    program: "mysqld",
    settings: OF_MYSQL,
    client: (bin) => `${dirname(bin)}/bin/mysql`,
    install: ({ bin }) => [`${bin}/mysqld`, "--no-defaults", "--initialize-insecure"],
  }),
  oldest: "8",
  tool: () => ({
    name: "mysql",
    series: ["8.4", "8.0"],
    conda: { name: "mysql-server", program: "bin/mysqld", extras: ["mysql-client"] },
    candidates: () => [{ program: "mysqld" }, { program: "/usr/sbin/mysqld" }],
    inspect: inspectByVersion(["--no-defaults", "--version"], /Ver (\d+(\.\d+)+)(?![\d.]*-MariaDB)/),
  }),
};

/** conda-forge has no MariaDB server. */
export const mariadb: Server = {
  ...serverOf({
    program: "mariadbd",
    settings: OF_MARIADB,
    client: (bin) => `${dirname(bin)}/bin/mariadb`,
    install: ({ bin }) => [`${dirname(bin)}/bin/mariadb-install-db`, "--no-defaults", "--skip-test-db"],
  }),
  oldest: "0",
  tool: () => ({
    name: "mariadb",
    candidates: () => [{ program: "mariadbd" }, { program: "/usr/sbin/mariadbd" }],
    inspect: inspectByVersion(["--no-defaults", "--version"]),
  }),
};
