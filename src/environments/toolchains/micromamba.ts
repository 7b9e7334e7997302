// conda-forge's client. The user's is used if it is new enough, and otherwise one is fetched for each installation.
import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { messageOf, UserError } from "../../core/errors.js";
import { redact } from "../../core/secrets.js";
import { jsonOf, lastLines } from "../../core/text.js";
import { launch } from "../../sandbox/process.js";
import { dig, entriesOf, stringsOf } from "../manifests.js";
import { inspectByVersion } from "./installed.js";
import { channelUrl } from "./mirror.js";
import type { Downloads, Host } from "./tool.js";
import { meets } from "./versions.js";

const VERSION = "2.9.0";
const PLATFORMS: Record<string, { subdir: string; sha256?: string }> = {
  "linux-x64": { subdir: "linux-64", sha256: "8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd" },
  "linux-arm64": {
    subdir: "linux-aarch64",
    sha256: "e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f",
  },
  "darwin-x64": { subdir: "osx-64" },
  "darwin-arm64": { subdir: "osx-arm64" },
};
/** Ends the program's process group when our pipe closes, which it does even if we are killed. */
const WHILE_WE_LIVE = 'exec 3<&0; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

export interface Micromamba {
  versionsOf(name: string): Promise<string[]>;
  /** Installs into `folder`, for use once that has been moved to `place`. */
  create(folder: string, place: string, args: readonly string[]): Promise<void>;
}

function failure(what: string, output: string): UserError {
  return new UserError(
    "no-toolchain",
    redact(`${what}: ${lastLines(output, 6).slice(-1000)}`),
    "Check that conda-forge can be reached, name your mirror in ~/.condarc, or install the program yourself.",
  );
}

async function run(argv: string[], env: NodeJS.ProcessEnv, signal: AbortSignal) {
  signal.throwIfAborted();
  const [out, err]: [Buffer[], Buffer[]] = [[], []];
  const { child, exited } = launch(
    { argv: ["/bin/sh", "-c", WHILE_WE_LIVE, "sh", ...argv], env, input: new PassThrough() },
    { stdout: (chunk) => out.push(chunk), stderr: (chunk) => err.push(chunk) },
  );
  const end = () => child.stdin.destroy();
  signal.addEventListener("abort", end);
  const code = await exited;
  signal.removeEventListener("abort", end);
  end();
  signal.throwIfAborted();
  return { code, stdout: String(Buffer.concat(out)), stderr: String(Buffer.concat(err)) };
}

async function download(address: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Buffer> {
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  const url = new URL(address);
  const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  [url.username, url.password] = ["", ""];
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY,
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY,
    noProxy: env.no_proxy ?? env.NO_PROXY,
  });
  try {
    const response = await fetch(url, {
      dispatcher,
      signal,
      headers: login ? { authorization: `Basic ${login}` } : {},
    });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    signal.throwIfAborted();
    throw failure(`micromamba could not be fetched from ${url.host}`, messageOf(dig(error, "cause") ?? error));
  } finally {
    await dispatcher.destroy();
  }
}

async function fetchMicromamba({ env }: Host, { progress, signal }: Downloads, channel: string, work: string) {
  const platform = PLATFORMS[`${process.platform}-${process.arch}`];
  if (!platform) throw failure("micromamba could not be fetched", `there is none for ${process.arch}`);
  progress("Downloading micromamba");
  const bytes = await download(`${channel}/${platform.subdir}/micromamba-${VERSION}-0.tar.bz2`, env, signal);
  if (platform.sha256 && createHash("sha256").update(bytes).digest("hex") !== platform.sha256) {
    throw failure("micromamba was not used", "the download does not have the published checksum");
  }
  const archive = join(work, "micromamba.tar.bz2");
  await writeFile(archive, bytes);
  const { code, stderr } = await run(["tar", "-xjf", archive, "-C", work, "bin/micromamba"], env, signal);
  if (code !== 0) throw failure("micromamba could not be unpacked, which takes tar and bzip2", stderr);
  return join(work, "bin/micromamba");
}

/** All that it downloads stays in `work`, so a later run finds nothing half written. */
export async function openMicromamba(host: Host, downloads: Downloads, work: string): Promise<Micromamba> {
  const channel = await channelUrl(host.env);
  const own = await inspectByVersion(["--version"])(host, { program: "micromamba" });
  const program =
    own && meets(own.version, [{ range: `^${VERSION}`, source: "" }])
      ? own.program
      : await fetchMicromamba(host, downloads, channel, work);
  const env = {
    ...host.env,
    MAMBA_ROOT_PREFIX: join(work, "root"),
    CONDA_PKGS_DIRS: join(work, "root/pkgs"),
    XDG_CACHE_HOME: join(work, "cache"),
    MAMBA_REGISTER_ENVS: "false",
  };
  const call = async (what: string, args: readonly string[]) => {
    const argv = [program, ...args, "--json", "--override-channels", "--channel", channel];
    const { code, stdout, stderr } = await run(argv, env, downloads.signal);
    const answer = jsonOf(stdout);
    if (code === 0) return answer;
    const log = entriesOf(dig(answer, "log_history")).flatMap(([, entry]) => stringsOf(dig(entry, "message")));
    throw failure(what, [stderr, ...log.slice(-1), ...stringsOf(dig(answer, "solver_problems"))].join("\n").trim());
  };
  return {
    async versionsOf(name) {
      const answer = await call(`conda-forge could not be asked for ${name}`, ["search", name]);
      return entriesOf(dig(answer, "result", "pkgs"))
        .filter(([, each]) => !stringsOf(dig(each, "depends")).includes("__win"))
        .flatMap(([, each]) => stringsOf(dig(each, "version")));
    },
    async create(folder, place, args) {
      const where = ["--prefix", folder, "--relocate-prefix", place];
      await call(`${args[0]} could not be installed`, [
        "create",
        "--yes",
        "--skip-run-link-scripts",
        ...where,
        ...args,
      ]);
    },
  };
}
