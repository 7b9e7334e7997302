// From what a person types, or a git remote, to a repository on the configured GitHub.
import { UserError } from "../core/errors.js";
import { isLoopback } from "../core/loopback.js";

export interface Repository {
  owner: string;
  repo: string;
}

export interface Reference {
  /** Left out for a bare number, which means the checkout's own repository. */
  repository?: Repository;
  number: number;
}

const NAME = /^(?!\.\.?$)[\w.-]{1,100}$/;
const SHORT = /^(?:([^/]+)\/([^/]+)#|#)?([1-9]\d{0,9})$/;
const PAGE = /^(?:https?:\/\/)?([^/]+)\/([^/]+)\/([^/]+)\/(?:issues|pull)\/([1-9]\d{0,9})(?:[/?#].*)?$/i;
const REMOTE_HOST = /^(?:\w+:\/\/)?(?:[^/@]*@)?([^/:]*)/;

/** The names go into a URL's path, where `..` would reach another endpoint. */
export function checkedRepository({ owner, repo }: Repository): Repository {
  if (NAME.test(owner) && NAME.test(repo)) return { owner, repo };
  throw new UserError(
    "bad-usage",
    `${JSON.stringify(owner)} and ${JSON.stringify(repo)} are not an owner and a repository's name.`,
    'For github.com/octo/cart, they are "octo" and "cart".',
  );
}

/** An API on loopback is a tunnel or a proxy, and may stand for any host. */
function isServedBy(baseUrl: string, host: string): boolean {
  const api = new URL(baseUrl);
  const name = host.toLowerCase().replace(/^(www|ssh)\.|:\d+$/g, "");
  // People with two accounts use an SSH alias such as github-work or github.com-work.
  const real = /^github(\.com)?([-_][\w-]*)?$/.test(name) ? "github.com" : name;
  return isLoopback(api) || [name, real].includes(api.hostname.replace(/^api\./, ""));
}

/** `12`, `#12`, `owner/repo#12`, or the address of an issue or a pull request. */
export function parseReference(text: string, baseUrl: string): Reference {
  const page = PAGE.exec(text.trim());
  const [owner, repo, number] = page?.slice(2) ?? SHORT.exec(text.trim())?.slice(1) ?? [];
  if (number === undefined) {
    const hint = "Give its number, OWNER/REPO#NUMBER, or its address.";
    throw new UserError("bad-usage", `"${text}" names no issue or pull request.`, hint);
  }
  if (page?.[1] && !isServedBy(baseUrl, page[1])) {
    const hint = "Set GITHUB_API_BASE_URL to that host's API.";
    throw new UserError("bad-usage", `${text} is not on the GitHub at ${baseUrl}.`, hint);
  }
  return { repository: owner && repo ? checkedRepository({ owner, repo }) : undefined, number: Number(number) };
}

/** Undefined for a remote on another host. */
export function repositoryOfRemote(url: string, baseUrl: string): Repository | undefined {
  const [, owner = "", repo = ""] = /[/:]([^/:]+)\/([^/]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  const isOurs = isServedBy(baseUrl, REMOTE_HOST.exec(url)?.[1] ?? "");
  return isOurs && NAME.test(owner) && NAME.test(repo) ? { owner, repo } : undefined;
}
