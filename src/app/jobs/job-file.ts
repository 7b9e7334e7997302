// Job files: writing a first one, and reading one into what a run is asked to do.
import { mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, posix, resolve } from "node:path";
import { parseYaml } from "../../core/documents.js";
import { hasCode, ifMissing, messageOf, UserError } from "../../core/errors.js";
import { hashJson } from "../../core/hash.js";
import { type Job, jobDocument, OLDER_KEYS } from "../../core/job.js";
import { packagePath } from "../../core/package.js";
import { type AgentChoice, NO_GRANTS, type Role, type RunSpec } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import type { App } from "../app.js";
import { proofOptions } from "../proofs/requests.js";
import { repositoryHere } from "../runs/runs.js";
import type { GivenFile } from "../runs/specs.js";

/** How older jobs name the bridge. */
const PYTHON_BRIDGE = /^\S*python[\d.]* -m dev_autopilot\.bridge$/;

/** Never replaces a file. */
export async function writeNewFile(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: "wx" });
  } catch (error) {
    const cause = hasCode(error, "EEXIST") ? "is already there" : `cannot be written: ${messageOf(error)}`;
    throw new UserError("unwritable-file", `${path} ${cause}.`, "Name another file.");
  }
}

export async function initJob(app: App, file: string, folder?: string): Promise<{ path: string; repository: string }> {
  const [path, repository] = [resolve(file), resolve(folder ?? (await repositoryHere(app)) ?? app.folder)];
  const template = await readFile(packagePath("assets/job/template.yaml"), "utf8");
  await writeNewFile(
    path,
    template.replace(/^repository: .*/m, () => `repository: ${JSON.stringify(repository)}`),
  );
  return { path, repository };
}

export function readJob({ name, bytes }: GivenFile): Job {
  return parseYaml(jobDocument, name, bytes);
}

/** A relative path starts from the job file's folder, so the job means the same wherever it is started. */
export async function folderOfJob({ repository }: Job, { name }: GivenFile): Promise<string> {
  const path = resolve(dirname(name), repository.replace(/^~(?=\/|$)/, homedir()));
  const folder = await realpath(path).catch(ifMissing);
  if (folder) return folder;
  throw new UserError("bad-job", `The job's repository, ${path}, is not there.`, "Mend `repository` in the job.");
}

function choiceFor({ agents }: Job, role: Role): AgentChoice | undefined {
  const entry = agents[role] ?? agents[OLDER_KEYS[role]];
  if (!entry) return undefined;
  const { provider = "command", command, timeout_seconds } = entry;
  const isBridge = command && PYTHON_BRIDGE.test(command.slice(0, 3).join(" "));
  return {
    name: provider,
    command: isBridge ? ["repopilot", "bridge", ...command.slice(3)] : command,
    timeout_seconds,
  };
}

function writableOf(entry: Job["allowed_paths"][number]): string {
  if (entry.kind === "glob") return entry.pattern;
  return entry.kind === "tree" ? posix.join(entry.path, "/") : entry.path;
}

/** Starting a job is the grant to run its patches in the sandbox. */
export function specOfJob(job: Job): Omit<RunSpec, "repository" | "base"> {
  const { gates, review, test_commands } = job;
  const unlessFast = (command?: string) => (command === test_commands.fast ? undefined : command);
  const { allow_network } = gates;
  return {
    kind: "do",
    task: redact(job.objective),
    grants: {
      ...NO_GRANTS,
      run: true,
      live_provider: allow_network,
      unmetered: allow_network,
      write: job.allowed_paths.map(writableOf),
    },
    proof: proofOptions({ require_fix: "if-failing", test_command: test_commands.fast }),
    implementer: choiceFor(job, "implementer"),
    auditor: review.require_agy === false ? undefined : choiceFor(job, "auditor"),
    reviewer: choiceFor(job, "reviewer"),
    max_attempts: review.max_correction_rounds + 1,
    retrieval_limit: 8,
    job: {
      name: redact(job.name),
      sha256: hashJson(job),
      gates,
      baseline_command: unlessFast(test_commands.baseline),
      final_command: unlessFast(test_commands.final),
      invariants: job.scientific_invariants.map(redact),
      repair_malformed_output: review.repair_malformed_output_once,
      retry_policy: job.retry_policy,
    },
  };
}
