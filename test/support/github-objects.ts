// GitHub's objects, with every field that its OpenAPI description requires.

const AT = "2026-01-02T03:04:05Z";
export const SHA = "a".repeat(40);

const all = (names, value) => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));
const urls = (names) => all(names.replace(/\S+/g, "$&_url"), "https://example.com/");
const identity = (id) => ({ id, node_id: `N${id}`, url: "https://example.com/" });

const user = (login) => ({
  ...identity(1),
  ...urls("avatar events followers following gists html organizations received_events repos starred subscriptions"),
  login,
  gravatar_id: null,
  site_admin: false,
  type: "User",
});

const label = (name) => ({ ...identity(2), name, description: null, color: "ffffff", default: false });

const repository = (clone_url) => ({
  ...identity(3),
  ...urls(`archive assignees blobs branches collaborators comments commits compare contents contributors deployments
    downloads events forks git_commits git_refs git_tags hooks html issue_comment issue_events issues keys labels
    languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams
    trees git ssh svn`),
  ...all("description homepage language mirror_url license", null),
  ...all("fork private has_downloads has_issues has_projects has_wiki has_pages archived disabled", false),
  ...all("forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count", 0),
  ...all("pushed_at created_at updated_at", AT),
  name: "cart",
  full_name: "octo/cart",
  owner: user("octo"),
  default_branch: "main",
  clone_url,
});

function thread(number, kind, { author = "ada", labels = [], assignees = [], ...rest }) {
  return {
    ...identity(number),
    ...all("assignee milestone closed_at body", null),
    ...all("created_at updated_at", AT),
    number,
    title: `Number ${number}`,
    state: "open",
    locked: false,
    user: author && user(author),
    labels: labels.map(label),
    assignees: assignees.map(user),
    comments: 2,
    html_url: `https://github.com/octo/cart/${kind}/${number}`,
    ...rest,
  };
}

export function issue(number, fields = {}) {
  return { ...urls("comments events labels repository"), ...thread(number, "issues", fields) };
}

/** A pull request as the issue endpoints give it. */
export const pullAsIssue = (number) => issue(number, { pull_request: { url: null, ...urls("diff html patch") } });

export function pull(number, { head = SHA, base = SHA, cloneUrl = "/nowhere", ...fields } = {}) {
  const branch = (ref, sha) => ({ ref, sha, label: `octo:${ref}`, repo: repository(cloneUrl), user: user("octo") });
  return {
    ...urls("comments commits diff issue patch review_comment review_comments statuses"),
    ...all("merge_commit_sha merged_at merged_by auto_merge mergeable", null),
    ...all("draft merged maintainer_can_modify", false),
    ...{ additions: 10, deletions: 4, changed_files: 3, commits: 5, review_comments: 6 },
    _links: all("comments commits statuses html issue review_comments review_comment self", { href: "" }),
    author_association: "NONE",
    mergeable_state: "unknown",
    head: branch("round", head),
    base: branch("main", base),
    ...thread(number, "pull", fields),
  };
}

export function pullFile(filename, patch) {
  const counts = { additions: 2, deletions: 1, changes: 3 };
  return { ...urls("blob contents raw"), ...counts, sha: SHA, filename, status: "modified", patch };
}

export function comment(id, body) {
  const html_url = `https://github.com/octo/cart/issues/1#issuecomment-${id}`;
  return { ...identity(id), ...urls("issue"), ...all("created_at updated_at", AT), user: user("ada"), body, html_url };
}

export function entry(path, type, size, fields = {}) {
  return {
    ...urls("git html"),
    url: "https://example.com/",
    _links: { git: null, html: null, self: "https://example.com/" },
    download_url: type === "dir" || type === "submodule" ? null : "https://example.com/",
    name: path.split("/").at(-1),
    sha: SHA,
    path,
    type,
    size,
    ...fields,
  };
}

export function blob(bytes) {
  const content = bytes.toString("base64").replace(/.{60}/g, "$&\n");
  return { node_id: "N", url: "https://example.com/", sha: SHA, size: bytes.length, encoding: "base64", content };
}

/** Over 1 MB, a file comes without its content. */
export function file(path, text) {
  const bytes = Buffer.from(text);
  const { encoding, content } = bytes.length > 2 ** 20 ? { encoding: "none", content: "" } : blob(bytes);
  return entry(path, "file", bytes.length, { encoding, content });
}

export const directory = (path, entries) => entry(path, "dir", 0, { entries });
