import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Transform } from "node:stream";
import { promisify } from "node:util";
import { unique } from "../../core/collections.js";
import { UserError } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { firstLine } from "../../core/text.js";
import { checkWords, hostPath, realOrSame, TRIAL, toolchainPaths, variablesOf, visibleMounts } from "../command.js";
import { kill, type Launch, runProcess } from "../process.js";
import type { Command, Exit, Sandbox } from "../sandbox.js";
import { Family } from "./family.js";
import { FIXED_FOLDERS, FIXED_IN_FILES, LineRewriter, rooter } from "./paths.js";
import { type Policy, profileOf } from "./profile.js";
import { Stage, staysInPlace } from "./stage.js";

/** The two programs that only a Mac has. */
export interface Mac {
  sandboxExec: string;
  netstat: string;
}

/** From `netstat -an`, where a local address reads `127.0.0.1.5432` or `*.22`. */
export function listeningPorts(table: string): number[] {
  const rows = table.matchAll(/^(?:tcp|udp)\d*\s+\d+\s+\d+\s+\S*\.(\d+)\s+\*\.\*/gm);
  return unique([...rows].map((row) => Number(row[1])));
}

async function policyOf(mac: Mac, root: string, { mounts, toolchain, network }: Command): Promise<Policy> {
  const table = network ? "" : (await promisify(execFile)(mac.netstat, ["-an"], { maxBuffer: 2 ** 26 })).stdout;
  const places = [
    { path: root, writable: false },
    { path: `${root}/tmp`, writable: true },
    ...toolchainPaths(toolchain).map((path) => ({ path: realOrSame(path), writable: false })),
    ...mounts.map((mount) => ({
      path: staysInPlace(mount) ? realOrSame(mount.target) : root + mount.target,
      writable: mount.writable === true || mount.source === undefined,
    })),
  ];
  return { places, root, network, hostPorts: listeningPorts(table) };
}

function rootedInput(root: string, input: Command["input"]): Command["input"] {
  if (input === undefined) return undefined;
  const rewriter = new LineRewriter(rooter(root, FIXED_IN_FILES));
  const stream = new Transform({
    transform: (chunk, _encoding, done) => done(null, rewriter.next(chunk)),
    flush: (done) => done(null, rewriter.rest()),
  });
  return typeof input === "object" && "pipe" in input ? input.pipe(stream) : stream.end(input);
}

async function confine(mac: Mac, scratch: string, command: Command, onStart: (pid: number) => void): Promise<Exit> {
  const { mounts, toolchain, limits } = command;
  const [root, profile] = [join(scratch, "r"), join(scratch, "profile.sb")];
  await writeFile(profile, profileOf(await policyOf(mac, root, command)));
  const rooted = rooter(root, FIXED_FOLDERS, [...toolchain.paths, ...mounts.filter(staysInPlace).map((m) => m.target)]);
  const unrooted = (text: string) => text.replaceAll(root, "");
  const stdout = new LineRewriter(unrooted);
  const variables = Object.entries({ PATH: hostPath(command), ...variablesOf(command) });
  // A block is 512 or 1024 bytes, by the shell. Either lies above the limit, so that the limit is what gets reported.
  const limited = `ulimit -c 0; ulimit -f ${Math.ceil(4 * limits.disk_mb) * 1024}; exec "$@"`;
  let family: Family | undefined;
  const launch: Launch = {
    argv: [mac.sandboxExec, "-f", profile, "/bin/sh", "-c", limited, "sandbox", ...command.argv.map(rooted)],
    env: Object.fromEntries(variables.map(([name, value]) => [name, rooted(value)])),
    cwd: rooted(command.cwd),
    writable: [`${root}/tmp`, ...mounts.filter((each) => each.writable).map(({ target }) => rooted(target))],
    started({ pid }) {
      if (pid === undefined) return;
      family = new Family(pid);
      onStart(pid);
    },
    measure: () => family?.usage(),
    async endStrays() {
      for (const { pid } of (await family?.members()) ?? []) kill(pid);
    },
  };
  const onStdout = (chunk: Buffer) => command.onStdout?.(stdout.next(chunk));
  const exit = await runProcess(launch, { ...command, input: rootedInput(root, command.input), onStdout });
  command.onStdout?.(stdout.rest());
  return { ...exit, output: unrooted(exit.output) };
}

async function run(mac: Mac, given: Command): Promise<Exit> {
  checkWords(given);
  const command = { ...given, mounts: visibleMounts(given.mounts) };
  // The user's own temporary folder has too long a path for Unix sockets below it.
  const scratch = await realpath(await mkdtemp("/tmp/rp-"));
  const keeper = spawn("/bin/sh", [packagePath("assets/seatbelt/keep.sh"), scratch], {
    detached: true,
    cwd: "/",
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
  });
  const cleared = once(keeper, "exit");
  keeper.stdin.on("error", () => {});
  const stage = new Stage(join(scratch, "r"), scratch);
  try {
    await stage.set(command.mounts);
    return await confine(mac, scratch, command, (pid) => keeper.stdin.write(`${pid}\n`));
  } finally {
    keeper.stdin.write("\n");
    await stage.strike().finally(() => keeper.stdin.end());
    await cleared;
  }
}

export async function openSeatbelt(
  mac: Mac = { sandboxExec: "/usr/bin/sandbox-exec", netstat: "/usr/sbin/netstat" },
): Promise<Sandbox> {
  if (!existsSync(mac.sandboxExec)) {
    const hint = "On Linux, leave out --sandbox. Elsewhere, use --sandbox docker.";
    throw new UserError("no-sandbox", "seatbelt is part of macOS, and this machine does not have it.", hint);
  }
  const { code, output } = await run(mac, TRIAL);
  if (code !== 0) {
    const hint = "It cannot run inside another sandbox. Run RepoPilot from a plain terminal, or use --sandbox docker.";
    throw new UserError("no-sandbox", `seatbelt cannot start: ${firstLine(output) || `exit code ${code}`}`, hint);
  }
  return { name: "seatbelt", run: (command) => run(mac, command) };
}
