import type { Job } from "../../core/job.js";
import type { RunSpec } from "../../core/run.js";
import { codebaseOf } from "../../ecosystems/ecosystems.js";
import { detectProject, readConfig } from "../../project/project.js";
import { openCritic, resolveAgent } from "../agents/open.js";
import type { App } from "../app.js";
import type { GivenFile } from "../runs/specs.js";
import { openTrees, treeOfBase } from "../runs/workspace.js";
import { type Diagnosis, doctor, examine } from "../setup/doctor.js";
import { folderOfJob, readJob, specOfJob } from "./job-file.js";
import { checkLive, pinJob } from "./start.js";

async function examineCheckout(app: App, job: Job, folder: string): Promise<Diagnosis[]> {
  await using trees = await openTrees(app, folder);
  const { base, proof, grants, job: terms } = await pinJob(app, trees, job, folder);
  const tree = await treeOfBase(app, trees, base);
  const config = await readConfig(trees, tree);
  const describe = async (test?: string) => {
    const { runner, command } = await detectProject(await codebaseOf(trees, tree), {
      ...config,
      test: test ?? config.test,
    });
    return `${test ?? command.argv.join(" ")} (${runner.name})`;
  };
  const { baseline_command, final_command } = terms ?? {};
  return [
    { name: "checkout", ok: true, detail: `${folder}${base.uncommitted_sha256 ? ", with uncommitted changes" : ""}` },
    { name: "scope", ok: true, detail: grants.write.join(", ") },
    ...(baseline_command ? await examine("baseline", () => describe(baseline_command)) : []),
    ...(await examine("tests", () => describe(proof.test_command))),
    ...(final_command ? await examine("final", () => describe(final_command)) : []),
  ];
}

/** Each is checked as if the job allowed it, so that a closed gate does not hide a missing program. */
async function examineAgents(app: App, spec: Omit<RunSpec, "repository" | "base">): Promise<Diagnosis[]> {
  const grants = { ...spec.grants, live_provider: true, unmetered: true };
  const diagnoses: Diagnosis[] = [];
  for (const role of ["implementer", "auditor", "reviewer"] as const) {
    const named = spec[role];
    if (!named) continue;
    const look = async () => {
      const choice = await resolveAgent(app, named, grants, role === "implementer" ? role : "critic");
      await openCritic(app, choice, { ...spec, grants });
      return choice.command?.join(" ") ?? choice.name;
    };
    diagnoses.push(...(await examine(role, look)));
  }
  return diagnoses;
}

/** The machine, and all that `start` would check. No agent is started and no test is run. */
export async function doctorJob(app: App, file: GivenFile, options: { sandbox?: string }): Promise<Diagnosis[]> {
  const ofMachine = await doctor({ ...app, folder: "/" }, options);
  const ofJob = await examine("job", async () => {
    const job = readJob(file);
    const spec = specOfJob(job);
    const live = async () => {
      checkLive(spec);
      return "agents may start, with the network and with no ceiling on their cost";
    };
    return [
      { name: "job", ok: true, detail: job.name },
      ...(await examine("checkout", async () => examineCheckout(app, job, await folderOfJob(job, file)))),
      ...(await examine("gates", live)),
      ...(await examineAgents(app, spec)),
    ];
  });
  return [...ofMachine, ...ofJob];
}
