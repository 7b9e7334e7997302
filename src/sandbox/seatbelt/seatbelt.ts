import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { Transform } from "node:stream";
import { UserError } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { firstLine } from "../../core/text.js";
import { hostPath, realOrSame, TRIAL, toolchainPaths, variablesOf, visibleMounts } from "../command.js";
import { EXIT_KILLED, kill, launch, type Output } from "../process.js";
import type { Command, Sandbox, SessionSettings } from "../sandbox.js";
import { type Backend, sandboxOf } from "../session.js";
import { Family } from "./family.js";
import { listeningPorts, MAC, type Mac, type MacFolders, macFolders } from "./mac.js";
import { FIXED_FOLDERS, FIXED_IN_FILES, LineRewriter, rooter } from "./paths.js";
import { type Policy, profileOf } from "./profile.js";
import { Stage, staysInPlace } from "./stage.js";

/** `own` are the session's folders below the user's temporary and cache folders. */
async function policyOf(
  mac: Mac & MacFolders,
  root: string,
  own: string[],
  settings: SessionSettings,
): Promise<Policy> {
  const { mounts, toolchain, network, hostPorts = [], macServices } = settings;
  const places = [
    { path: root, writable: false },
    ...[`${root}/tmp`, ...own].map((path) => ({ path, writable: true })),
    ...[...mac.developer, ...toolchainPaths(toolchain)].map((path) => ({ path: realOrSame(path), writable: false })),
    ...mounts.map((mount) => ({
      path: staysInPlace(mount) ? realOrSame(mount.target) : root + mount.target,
      writable: mount.writable === true || mount.source === undefined,
    })),
  ];
  const closedPorts = network ? [] : (await listeningPorts(mac)).filter((port) => !hostPorts.includes(port));
  return { places, root, network, closedPorts, checksCertificates: network || hostPorts.length > 0, macServices };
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

/** Takes the root off both streams. `flush` gives what follows their last line breaks. */
function unrootedOutput(root: string, output: Output): Output & { flush(): void } {
  const rewriter = () => new LineRewriter((text) => text.replaceAll(root, ""));
  const [stdout, stderr] = [rewriter(), rewriter()];
  return {
    stdout: (chunk) => output.stdout(stdout.next(chunk)),
    stderr: (chunk) => output.stderr(stderr.next(chunk)),
    flush() {
      output.stdout(stdout.rest());
      output.stderr(stderr.rest());
    },
  };
}

async function startSeatbelt(mac: Mac & MacFolders, settings: SessionSettings): Promise<Backend> {
  const { toolchain, limits } = settings;
  const mounts = visibleMounts(settings.mounts);
  // The user's own temporary folder has too long a path for Unix sockets below it.
  const scratch = await realpath(await mkdtemp("/tmp/rp-"));
  const [root, profile] = [join(scratch, "r"), join(scratch, "profile.sb")];
  // The user's own hold other programs' files, and xcrun's record of where git and the compilers are.
  const own = mac.perUser.map((folder) => join(folder, basename(scratch)));
  const keeper = spawn("/bin/sh", [packagePath("assets/seatbelt/keep.sh"), scratch, ...own], {
    detached: true,
    cwd: "/",
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
  });
  const cleared = once(keeper, "exit");
  keeper.stdin.on("error", () => {});
  const family = new Family((groups) => keeper.stdin.write(`${groups.join(" ")}\n`));
  const stage = new Stage(root, scratch);
  const clear = async () => {
    await stage.strike().finally(() => keeper.stdin.end());
    await cleared;
  };
  try {
    for (const folder of own) await mkdir(folder, { mode: 0o700 });
    await stage.set(mounts);
    // Made once, so that the ports that the session's own servers take stay open to it.
    await writeFile(profile, profileOf(await policyOf(mac, root, own, { ...settings, mounts })));
  } catch (error) {
    await clear();
    throw error;
  }

  const rooted = rooter(root, FIXED_FOLDERS, [...toolchain.paths, ...mounts.filter(staysInPlace).map((m) => m.target)]);
  // A block is 512 or 1024 bytes, by the shell. Either lies above the limit, so that the limit is what gets reported.
  const limited = `ulimit -c 0; ulimit -f ${Math.ceil(4 * limits.disk_mb) * 1024}; exec "$@"`;
  const launchers: ChildProcess[] = [];
  let ended = false;
  /** One change to the stage at a time, and none once it is being cleared. */
  let staging = Promise.resolve();
  const restage = (step: () => Promise<void>) => (staging = staging.then(() => (ended ? undefined : step())));
  return {
    writable: [`${root}/tmp`, ...own, ...mounts.filter((each) => each.writable).map(({ target }) => rooted(target))],
    async exec(command, output) {
      await restage(() => stage.toSandbox());
      if (ended) return EXIT_KILLED;
      const variables = Object.entries({
        PATH: hostPath(command),
        DIRHELPER_USER_DIR_SUFFIX: basename(scratch),
        ...variablesOf(command),
      });
      const unrooted = unrootedOutput(root, output);
      const { child, exited } = launch(
        {
          argv: [mac.sandboxExec, "-f", profile, "/bin/sh", "-c", limited, "sandbox", ...command.argv.map(rooted)],
          env: Object.fromEntries(variables.map(([name, value]) => [name, rooted(value)])),
          cwd: rooted(command.cwd),
          input: rootedInput(root, command.input),
        },
        unrooted,
      );
      launchers.push(child);
      if (child.pid) family.add(child.pid);
      const code = await exited;
      unrooted.flush();
      await restage(() => stage.toHost());
      return code;
    },
    measure: () => family.usage(),
    async end() {
      ended = true;
      try {
        for (const { pid, group } of await family.members()) {
          // The group takes in what was forked since the look.
          if (launchers.some((launcher) => launcher.pid === group)) kill(-group);
          kill(pid);
        }
        keeper.stdin.write("\n");
      } finally {
        // A stray that was never seen may hold the pipes open for ever.
        for (const pipe of launchers.flatMap(({ stdio }) => stdio)) pipe?.destroy();
        await staging.finally(clear);
      }
    },
  };
}

export async function openSeatbelt(mac = MAC): Promise<Sandbox> {
  if (!existsSync(mac.sandboxExec)) {
    const hint = "On Linux, leave out --sandbox. Elsewhere, use --sandbox docker.";
    throw new UserError("no-sandbox", "seatbelt is part of macOS, and this machine does not have it.", hint);
  }
  const folders = await macFolders(mac);
  const sandbox = sandboxOf("seatbelt", (settings) => startSeatbelt({ ...mac, ...folders }, settings));
  const { code, output } = await sandbox.run(TRIAL);
  if (code !== 0) {
    const hint = "It cannot run inside another sandbox. Run RepoPilot from a plain terminal, or use --sandbox docker.";
    throw new UserError("no-sandbox", `seatbelt cannot start: ${firstLine(output) || `exit code ${code}`}`, hint);
  }
  return sandbox;
}
