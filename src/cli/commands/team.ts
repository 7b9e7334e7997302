import { Command, InvalidArgumentError } from "commander";
import type { App } from "../../app/app.js";
import { plural } from "../../core/text.js";
import { type GrantFlags, serverGrantsOf, withGrantFlags } from "../grant-flags.js";
import { GROUPS } from "../groups.js";
import { amount, count } from "../options.js";
import { inSession, interruption, listenForInterrupts } from "../session.js";

/** A worker has no checkout to name or to apply to. */
const CHECKOUT_FLAGS = ["--allow-path", "--apply"];

interface WorkerFlags extends GrantFlags {
  concurrency: number;
  drainSeconds: number;
  leaseSeconds: number;
  metricsPort?: number;
  metricsHost: string;
}

function upTo(most: number, parse: (text: string) => number): (text: string) => number {
  return (text) => {
    if (parse(text) <= most) return parse(text);
    throw new InvalidArgumentError(`It must be ${most} or less.`);
  };
}

async function work(command: Command, flags: WorkerFlags): Promise<void> {
  listenForInterrupts();
  const [{ openApp }, { jsonLog }, { runWorker }] = await Promise.all([
    import("../../app/app.js"),
    import("../../app/monitoring/log.js"),
    import("../../app/workers/worker.js"),
  ]);
  const { db } = command.optsWithGlobals();
  const leaseMs = flags.leaseSeconds * 1000;
  await using app = await openApp({ folder: ".", db, queue: true, leaseMs, signal: interruption.signal });
  using _server = flags.metricsPort === undefined ? undefined : await serve(app, flags.metricsHost, flags.metricsPort);
  await runWorker(app, {
    grants: serverGrantsOf(flags),
    concurrency: flags.concurrency,
    drainMs: flags.drainSeconds * 1000,
    log: jsonLog(process.stdout),
  });
}

async function serve(app: App, host: string, port: number): Promise<Disposable> {
  const { openMetrics } = await import("../../app/monitoring/metrics.js");
  return (await import("../../http/worker-server.js")).serveMetrics(openMetrics(app), host, port);
}

function addWorkerCommand(program: Command): void {
  const command = program
    .command("worker")
    .helpGroup(GROUPS.upkeep)
    .description("work on the runs that --queue hands to a PostgreSQL store")
    .option("--concurrency <n>", "how many runs to work on at once", upTo(256, count), 1)
    .option("--drain-seconds <n>", "how long steps get to end after SIGTERM", upTo(86_400, amount), 60)
    .option("--lease-seconds <n>", "how long it may be silent before others take its runs", upTo(3600, count), 30)
    .option("--metrics-port <port>", "serve /metrics and /health on this port", upTo(65_535, count))
    .option("--metrics-host <address>", "the address to serve them on", "127.0.0.1");
  for (const option of withGrantFlags(new Command()).options) {
    if (!CHECKOUT_FLAGS.includes(option.long ?? "")) command.addOption(option);
  }
  command.action((flags: WorkerFlags) => work(command, flags));
}

function addCopyCommand(program: Command): void {
  const command = program
    .command("copy-store")
    .helpGroup(GROUPS.upkeep)
    .description("copy an embedded store into the PostgreSQL store")
    .argument("[file]", "the store to copy (default: the one in REPOPILOT_HOME)");
  command.action((file: string | undefined) =>
    inSession(command, async ({ app, show }) => {
      const copy = await (await import("../../app/storage/copy-store.js")).copyEmbeddedStore(app, file);
      await show(copy, () => {
        const skipped =
          copy.skipped_runs > 0 ? ` Already there, and left alone: ${plural(copy.skipped_runs, "run")}.` : "";
        return `Copied ${plural(copy.rows.runs ?? 0, "run")} from ${copy.from} to ${copy.to}.${skipped}`;
      });
    }),
  );
}

export function addTeamCommands(program: Command): void {
  addWorkerCommand(program);
  addCopyCommand(program);
}
