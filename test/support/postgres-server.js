// A throwaway PostgreSQL server, from the programs in TEST_POSTGRES_BIN. Plain JavaScript, since benchmarks use it too.
import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

/** PostgreSQL refuses to run as root. */
const OWNER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

export const postgresProgram = (name) => join(process.env.TEST_POSTGRES_BIN, name);

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs SQL as it is, with no RepoPilot in between, and gives the rows. */
export async function query(url, sql, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** `settings` are the server's own, and `clients` may connect. Without `fsync`, the default here, it still survives its own crash. */
export async function startPostgres(settings = {}, clients = "127.0.0.1/32") {
  const folder = mkdtempSync(join(tmpdir(), "repopilot-postgres-"));
  const [data, password, port] = [join(folder, "data"), randomBytes(12).toString("hex"), await freePort()];
  if (OWNER.uid) chownSync(folder, OWNER.uid, OWNER.gid);
  writeFileSync(join(folder, "password"), password);
  const options = { ...OWNER, cwd: folder, env: { LC_ALL: "C" } };
  const init = ["-D", data, "-U", "repopilot", "-E", "UTF8", "-A", "scram-sha-256", "--pwfile=password", "--no-sync"];
  await promisify(execFile)(postgresProgram("initdb"), init, options);
  appendFileSync(join(data, "pg_hba.conf"), `host all all ${clients} scram-sha-256\n`);
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: folder, fsync: "off", ...settings };
  const flags = Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
  const urlOf = (database) => `postgresql://repopilot:${password}@127.0.0.1:${port}/${database}`;
  let child;
  let databases = 0;

  const server = {
    async start() {
      child = spawn(postgresProgram("postgres"), ["-D", data, ...flags], {
        ...options,
        stdio: ["ignore", "ignore", "pipe"],
      });
      let log = "";
      await new Promise((resolve, reject) => {
        child.once("exit", () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
        child.stderr.on("data", (chunk) => {
          log = `${log}${chunk}`.slice(-4000);
          if (log.includes("ready to accept connections")) resolve();
        });
      });
    },
    /** As in a crash: connections are cut, and the next start recovers from the log. */
    async stop() {
      if (child.kill("SIGQUIT")) await once(child, "exit");
    },
    /** The URL of a new, empty database. */
    async createDatabase(options = "") {
      const name = `test_${++databases}`;
      await query(urlOf("postgres"), `create database ${name} ${options}`);
      return urlOf(name);
    },
    async remove() {
      await server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  process.once("exit", () => child.kill("SIGQUIT"));
  await server.start();
  return server;
}
