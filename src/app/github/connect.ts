import { UserError } from "../../core/errors.js";
import { openCheckout } from "../../git/checkout.js";
import { remoteUrls } from "../../git/remotes.js";
import { GitHub } from "../../github/client.js";
import { parseReference, type Repository, repositoryOfRemote } from "../../github/references.js";
import { githubSettings } from "../../github/settings.js";
import type { App } from "../app.js";

export function connect({ env, signal }: App): GitHub {
  return new GitHub(githubSettings(env), signal);
}

/** The checkout's remotes that are on the configured GitHub, the likeliest first. */
export async function githubRemotes(app: App): Promise<{ url: string; repository: Repository }[]> {
  const { baseUrl } = githubSettings(app.env);
  return (await remoteUrls(await openCheckout(app.folder))).flatMap(({ written, expanded }) => {
    const repository = repositoryOfRemote(written, baseUrl) ?? repositoryOfRemote(expanded, baseUrl);
    return repository ? [{ url: written, repository }] : [];
  });
}

/** The issue or pull request that a person means. */
export async function locate(app: App, reference: string): Promise<Repository & { number: number }> {
  const { repository: named, number } = parseReference(reference, githubSettings(app.env).baseUrl);
  const repository = named ?? (await githubRemotes(app))[0]?.repository;
  if (repository) return { ...repository, number };
  throw new UserError(
    "no-github-remote",
    `No remote of this checkout is on GitHub, so #${number} could be anywhere.`,
    `Give OWNER/REPO#${number}. For GitHub Enterprise, set GITHUB_API_BASE_URL.`,
  );
}
