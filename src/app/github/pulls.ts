import { fitItems, fitTexts, head } from "../../core/fit.js";
import { checkedRepository, type Repository } from "../../github/references.js";
import { Pull, PullFile, PullSummary } from "../../github/replies.js";
import type { App } from "../app.js";
import { connect } from "./connect.js";
import { type Page, pageEnd } from "./pages.js";

interface PullFilter extends Repository, Page {
  state: string;
  base?: string | null;
  head?: string | null;
  sort: string;
  direction: string;
}

type OnePull = Repository & { pull_number: number };

const MAX_PATCH_CHARACTERS = 12_000;
/** GitHub lists no more of a pull request's files. */
const FILES_CAP = 3000;

const PULLS = "/repos/{owner}/{repo}/pulls";

export async function listPullRequests(app: App, request: PullFilter) {
  const { owner, state, sort, direction, page, limit } = request;
  const filter = { ...checkedRepository(request), state, base: request.base || null, sort, direction };
  // GitHub silently ignores a head that lacks its owner.
  const branch = request.head ? request.head.replace(/^(?!.*:)/, `${owner}:`) : null;
  const query = { ...filter, head: branch, page, per_page: limit };
  const { data, hasNextPage } = await connect(app).get(PULLS, query, PullSummary.array());
  const pull_requests = fitItems(data);
  return {
    ...filter,
    head: request.head || null,
    pull_requests,
    count: pull_requests.length,
    ...pageEnd(request, hasNextPage, data.length - pull_requests.length),
  };
}

export async function readPull(app: App, { pull_number, ...repository }: OnePull) {
  const parameters = { ...checkedRepository(repository), pull_number };
  return (await connect(app).get(`${PULLS}/{pull_number}`, parameters, Pull)).data;
}

export async function getPullRequest(app: App, request: OnePull) {
  return (await readPull(app, request)).pull;
}

export async function getPullRequestFiles(app: App, request: OnePull & Page) {
  const { pull_number, page, limit } = request;
  const place = { ...checkedRepository(request), pull_number };
  const query = { ...place, page, per_page: limit };
  const { data, hasNextPage } = await connect(app).get(`${PULLS}/{pull_number}/files`, query, PullFile.array());
  const files = fitTexts(
    data,
    (file, most) => ({
      ...file,
      patch: file.patch && head(file.patch, most),
      patch_truncated: (file.patch?.length ?? 0) > most,
    }),
    MAX_PATCH_CHARACTERS,
  );
  const before = (page - 1) * limit;
  return {
    ...place,
    files,
    count: files.length,
    ...pageEnd(
      request,
      hasNextPage,
      data.length - files.length,
      files.some(({ patch_truncated }) => patch_truncated) &&
        `Some patches were cut. With limit 1, one gets ${MAX_PATCH_CHARACTERS} characters (the first file here is then page ${before + 1}). For more, use get_file at the pull request's head_sha.`,
      files.some(({ patch }) => patch === null) &&
        "GitHub gives no patch for a binary file, a very large diff or a pure rename.",
      before + data.length >= FILES_CAP &&
        `GitHub lists at most ${FILES_CAP} files. changed_files in get_pull_request is the true number.`,
    ),
  };
}
