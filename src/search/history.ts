// Earlier commits: what each said, and which files it touched.
import { redact } from "../core/secrets.js";
import { git, gitText, ifRefused } from "../git/git.js";
import type { Indexing } from "./gather.js";
import { type Postings, postingsOf } from "./postings.js";
import { termsIn } from "./terms.js";

export interface Commit {
  oid: string;
  message: string;
  /** Empty for a sweeping change, which says little of any one file. */
  paths: string[];
}

export interface History {
  /** The commit that it leads up to. */
  head?: string;
  /** Newest first. */
  commits: Commit[];
  /** Of their messages. */
  postings: Postings;
  lengths: number[];
}

const MAX_COMMITS = 8000;
const MAX_PATHS = 20;
const MAX_MESSAGE_CHARACTERS = 500;

/** A new commit leaves all the others as they were. */
const termsByCommit = new WeakMap<Commit, number[]>();

function termsOf(commit: Commit): number[] {
  const terms = termsByCommit.get(commit) ?? termsIn(commit.message);
  termsByCommit.set(commit, terms);
  return terms;
}

const keyOf = (oid: string) => `commit:1:${oid}`;

/** In the checkout, which knows where a shallow clone ends. A partial clone must not go to the network for this. */
const inCheckout = ({ trees, signal }: Indexing) => ({
  cwd: trees.checkout.root,
  env: { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" },
  signal,
});

async function readCommits(indexing: Indexing, oids: readonly string[]): Promise<Commit[]> {
  if (oids.length === 0) return [];
  const form = ["--no-renames", "--name-only", "-z", "--encoding=UTF-8", "--format=%x00%x00%H%n%B"];
  const output = await git(["diff-tree", "--stdin", "-r", "--always", ...form], {
    ...inCheckout(indexing),
    input: `${oids.join("\n")}\n`,
  }).catch(ifRefused);
  const records = output?.toString().split(/\0{2,}/) ?? [];
  return records.filter(Boolean).map((record) => {
    const [header = "", ...listed] = record.split("\0");
    const [oid = "", ...lines] = header.split("\n");
    const paths = listed.map((path) => path.replace(/^\n/, "")).filter(Boolean);
    const message = redact(lines.join("\n")).slice(0, MAX_MESSAGE_CHARACTERS).trim();
    return { oid, message, paths: paths.length > MAX_PATHS ? [] : paths };
  });
}

/** The commit and its latest ancestors, and nothing else. A history that git cannot read counts as none. */
export async function historyOf(indexing: Indexing, head: string | undefined, earlier?: History): Promise<History> {
  if (earlier && earlier.head === head) return earlier;
  const args = ["rev-list", "--no-merges", `--max-count=${MAX_COMMITS}`, `${head}`, "--"];
  const listing = head && (await gitText(args, inCheckout(indexing)).catch(ifRefused));
  const oids = listing ? listing.split("\n") : [];
  const known = new Map(earlier?.commits.map((commit) => [commit.oid, commit]));
  const unknown = () => oids.filter((oid) => !known.has(oid));

  for (const content of (await indexing.entries.find(unknown().map(keyOf))).values()) {
    const commit: Commit = JSON.parse(content.toString());
    known.set(commit.oid, commit);
  }
  const read = await readCommits(indexing, unknown());
  for (const commit of read) known.set(commit.oid, commit);
  await indexing.entries.put(new Map(read.map((commit) => [keyOf(commit.oid), Buffer.from(JSON.stringify(commit))])));

  const commits = oids.flatMap((oid) => known.get(oid) ?? []).filter(({ paths }) => paths.length > 0);
  const documents = commits.map(termsOf);
  return { head, commits, postings: postingsOf(documents), lengths: documents.map(({ length }) => length) };
}
