import { inspectByVersion } from "../../toolchains/installed.js";
import type { Server } from "./server.js";

export const redis: Server = {
  oldest: "6",
  ready: "Ready to accept connections",
  tool: () => ({
    name: "redis",
    series: ["7"],
    conda: { name: "redis-server", program: "bin/redis-server" },
    candidates: () => [{ program: "redis-server" }],
    inspect: inspectByVersion(["--version"]),
    ownParts: () => ["bin/redis-server", "bin/redis-cli"],
  }),
  start: ({ port, logins: [login] }, { bin, data }) => [
    ...[`${bin}/redis-server`, "--port", String(port), "--dir", data, "--save", "", "--protected-mode", "no"],
    ...(login?.password ? ["--requirepass", login.password] : []),
  ],
};
