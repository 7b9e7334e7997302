// What git's hooks ask to have judged.
import { openCheckout } from "../../git/checkout.js";
import { gitText } from "../../git/git.js";
import type { App } from "../app.js";
import type { VerifyRequest } from "../proofs/verify.js";
import type { GitHookName } from "./hosts.js";

const isNothing = (commit: string) => /^0+$/.test(commit);

/** `input` is what git gives pre-push: a line for each reference. The pre-commit framework gives variables instead. */
export async function requestsOfGitHook(app: App, hook: GitHookName, input: string): Promise<VerifyRequest[]> {
  if (hook === "pre-commit") return [{ staged: true, proof: { affected: true, fail_fast: true } }];
  const { PRE_COMMIT_FROM_REF: from, PRE_COMMIT_TO_REF: to } = app.env;
  if (from && to) return [{ revision: `${from}...${to}` }];
  const { root } = await openCheckout(app.folder);
  const pushes = [...input.matchAll(/^\S+ ([0-9a-f]+) refs\/heads\/\S+ ([0-9a-f]+)$/gm)].filter(
    ([, local = ""]) => !isNothing(local),
  );
  const requests = pushes.map(async ([, local = "", remote = ""]) => {
    // The newest commit below it that some remote already has.
    const known = ["--remotes", ...(isNothing(remote) ? [] : [remote])];
    const walk = await gitText(
      ["rev-list", "--boundary", "--topo-order", "--ignore-missing", local, "--not", ...known],
      { cwd: root },
    );
    const boundary = /^-(\w+)$/m.exec(walk)?.[1];
    if (!boundary && walk !== "")
      app.progress(`No remote has any commit below ${local.slice(0, 8)}, so it has no base and is NOT checked.`);
    return boundary ? [{ revision: `${boundary}..${local}` }] : [];
  });
  return (await Promise.all(requests)).flat();
}
