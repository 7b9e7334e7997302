// A run's patch and its evidence, for a person to commit and to open a pull request with.
import { UserError } from "../../core/errors.js";
import { gitText, ifRefused } from "../../git/git.js";
import { patchMail } from "../../reports/mail.js";
import { markdownReport } from "../../reports/markdown.js";
import type { App } from "../app.js";
import { attemptOf, findRun } from "./runs.js";
import { attemptView } from "./views.js";

export type ExportFormat = "patch" | "markdown";

async function authorIn(cwd: string): Promise<string> {
  const identity = await gitText(["var", "GIT_AUTHOR_IDENT"], { cwd }).catch(ifRefused);
  if (identity) return identity.slice(0, identity.lastIndexOf(">") + 1);
  throw new UserError("no-author", "git does not know who you are.", "Set user.name and user.email with `git config`.");
}

export async function exportRun(app: App, name: string, format: ExportFormat): Promise<Buffer> {
  const stored = await findRun(app, name);
  const { id, spec, created_at } = stored.run;
  const attempt = attemptOf(stored);
  const { verdict, patch_sha256 } = attempt;
  if (spec.fake || !verdict || verdict === "REFUSED")
    throw new UserError("wrong-state", `Run ${id} has no patch that was tested.`, `See \`repopilot status ${id}\`.`);
  if (format === "markdown") return Buffer.from(markdownReport(attemptView(stored.run, attempt)));
  if (spec.base.uncommitted_sha256) app.progress("The patch's base had uncommitted changes. Commit those before it.");
  return patchMail({
    author: await authorIn(app.folder),
    date: new Date(created_at),
    message: spec.kind === "verify" ? spec.task.replace(/^Verify/, "Apply") : spec.task,
    trailers: { "RepoPilot-Base": spec.base.commit, "RepoPilot-Patch": patch_sha256, "RepoPilot-Verdict": verdict },
    diff: await app.store.blobs.get(patch_sha256),
  });
}
