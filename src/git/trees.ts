import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { memoized, once } from "../core/collections.js";
import type { Checkout } from "./checkout.js";
import { fields, type GitOptions, git, gitText } from "./git.js";
import { type History, readHistory } from "./history.js";
import { fetchMissingFiles, openFetchedObjects } from "./partial-clone.js";
import { type TemporaryFolder, temporaryFolder } from "./temporary.js";

export const MODE = { file: "100644", executable: "100755", link: "120000", submodule: "160000" } as const;

/** Of a batch whose files stay in memory. Manifests are read again and again, and a whole project only once. */
const MOST_KEPT_BYTES = 100_000;

export interface Entry {
  mode: string;
  oid: string;
}

/** One path's difference between two trees. A rename is a deletion and an addition. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

/** No personal setting may change what a diff looks like, and no hook or filter may run. */
export const PRISTINE: NodeJS.ProcessEnv = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: undefined,
  GIT_CONFIG_PARAMETERS: undefined,
  GIT_DIFF_OPTS: undefined,
  GIT_ATTR_NOSYSTEM: "1",
  XDG_CONFIG_HOME: devNull,
};

export function isRegular(entry: Entry | undefined): entry is Entry {
  return entry?.mode === MODE.file || entry?.mode === MODE.executable;
}

interface TreesOptions {
  /** For what is worth keeping between commands. Without one, nothing is kept. */
  cacheFolder?: string;
  signal?: AbortSignal;
}

/** A throwaway repository that borrows the checkout's objects, so that making trees writes nothing to the user's. */
export class Trees implements AsyncDisposable {
  private readonly keptBlobs = new Map<string, Buffer>();
  private baseHistory?: () => Promise<History>;
  private batch?: { oids: string[]; blobs: Promise<Buffer[]> };

  private constructor(
    readonly checkout: Checkout,
    private readonly temporary: TemporaryFolder,
    readonly cacheFolder: string,
    private readonly fetched: string | undefined,
    readonly signal: AbortSignal | undefined,
  ) {}

  static async open(checkout: Checkout, temporaryRoot: string, options: TreesOptions = {}): Promise<Trees> {
    const temporary = await temporaryFolder(temporaryRoot);
    const { cacheFolder = join(temporary.path, "cache"), signal } = options;
    const fetched = await openFetchedObjects(checkout, cacheFolder);
    const trees = new Trees(checkout, temporary, cacheFolder, fetched, signal);
    await trees.git(["init", "--quiet", "--bare", "--template=", `--object-format=${checkout.objectFormat}`]);
    await mkdir(join(trees.objects, "info"), { recursive: true });
    await writeFile(join(trees.objects, "info/alternates"), `${checkout.objects}\n${fetched ?? ""}\n`);
    return trees;
  }

  /** Removed with this object. */
  get folder(): string {
    return this.temporary.path;
  }

  get gitFolder(): string {
    return join(this.folder, "git");
  }

  get objects(): string {
    return join(this.gitFolder, "objects");
  }

  /** Copies that are made from now on have this commit's history. */
  setBase(commit: string): void {
    this.baseHistory = once(() => readHistory(this, commit));
  }

  /** Read once, so that a tag that is made meanwhile cannot set two copies apart. */
  async history(): Promise<History | undefined> {
    return this.baseHistory?.();
  }

  git(args: readonly string[], options: Partial<GitOptions> = {}): Promise<Buffer> {
    return git(args, this.options(options));
  }

  gitText(args: readonly string[], options: Partial<GitOptions> = {}): Promise<string> {
    return gitText(args, this.options(options));
  }

  /** In a partial clone, this also fetches the tree's files. */
  readonly treeOf = memoized(async (commit: string): Promise<string> => {
    const { checkout, gitFolder, fetched, signal } = this;
    if (fetched) await fetchMissingFiles(checkout, commit, { gitFolder, objects: fetched, signal });
    return this.gitText(["rev-parse", "--verify", `${commit}^{tree}`]);
  });

  /** Every file, link and submodule, by path. */
  readonly list = memoized(async (tree: string): Promise<Map<string, Entry>> => {
    const entries = new Map<string, Entry>();
    for (const line of fields(await this.git(["ls-tree", "-r", "-z", tree]))) {
      const tab = line.indexOf("\t");
      const [mode = "", , oid = ""] = line.slice(0, tab).split(" ");
      entries.set(line.slice(tab + 1), { mode, oid });
    }
    return entries;
  });

  /** Blobs in the order asked for, by one process. */
  async readBlobs(oids: readonly string[]): Promise<Buffer[]> {
    if (oids.length === 0) return [];
    const output = await this.git(["cat-file", "--batch"], { input: `${oids.join("\n")}\n` });
    let offset = 0;
    return oids.map((oid) => {
      const start = output.indexOf("\n", offset) + 1;
      const size = Number(output.toString("latin1", offset, start - 1).split(" ")[2]);
      if (Number.isNaN(size)) throw new Error(`The object ${oid} is missing from ${this.checkout.root}.`);
      offset = start + size + 1;
      return output.subarray(start, start + size);
    });
  }

  writeBlob(input: Uint8Array): Promise<string> {
    return this.gitText(["hash-object", "-w", "--stdin", "--no-filters"], { input });
  }

  /** Undefined unless the path is a regular file. */
  async read(tree: string, path: string): Promise<Buffer | undefined> {
    const entry = (await this.list(tree)).get(path);
    return isRegular(entry) ? (this.keptBlobs.get(entry.oid) ?? this.readInBatch(entry.oid)) : undefined;
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const parts = fields(await this.git(["diff-tree", "-r", "-z", "--no-renames", from, to]));
    const entry = (mode = "", oid = "") => (mode === "000000" ? undefined : { mode, oid });
    return Array.from({ length: parts.length / 2 }, (_, index) => {
      const [oldMode, newMode, oldOid, newOid] = (parts[2 * index] ?? "").slice(1).split(" ");
      return { path: parts[2 * index + 1] ?? "", before: entry(oldMode, oldOid), after: entry(newMode, newOid) };
    });
  }

  /** The one form in which patches are hashed and stored. */
  diff(from: string, to: string): Promise<Buffer> {
    return this.git(["-c", "core.quotePath=false", "diff-tree", "-p", "--binary", "--full-index", "-M", from, to]);
  }

  /** Applies a patch exactly as given, and returns the new tree. */
  apply(tree: string, patch: Uint8Array, flags: readonly string[] = []): Promise<string> {
    return this.edit(tree, ["apply", "--cached", "--whitespace=nowarn", ...flags, "-"], patch);
  }

  /** The tree with these entries set; an undefined entry deletes its path. */
  async withEntries(tree: string, entries: ReadonlyArray<readonly [string, Entry | undefined]>): Promise<string> {
    if (entries.length === 0) return tree;
    const gone = { mode: "0", oid: "0".repeat(tree.length) };
    const lines = entries.map(([path, { mode, oid } = gone]) => `${mode} ${oid}\t${path}\0`);
    return this.edit(tree, ["update-index", "--add", "--replace", "-z", "--index-info"], lines.join(""));
  }

  /** The tree with these files written, keeping their modes; undefined content deletes its path. */
  async withFiles(tree: string, files: ReadonlyMap<string, Uint8Array | undefined>): Promise<string> {
    const listing = await this.list(tree);
    const entries: [string, Entry | undefined][] = [];
    for (const [path, input] of files) {
      const oid = input && (await this.writeBlob(input));
      const old = listing.get(path);
      entries.push([path, oid ? { mode: isRegular(old) ? old.mode : MODE.file, oid } : undefined]);
    }
    return this.withEntries(tree, entries);
  }

  newIndexPath(): string {
    return join(this.folder, `index-${randomUUID()}`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.temporary[Symbol.asyncDispose]();
  }

  /** Reads that start together share one process, so a monorepo's manifests cost no more than one. */
  private async readInBatch(oid: string): Promise<Buffer | undefined> {
    if (!this.batch) {
      const oids: string[] = [];
      const blobs = new Promise(setImmediate).then(() => {
        this.batch = undefined;
        return this.readBlobs(oids);
      });
      this.batch = { oids, blobs };
    }
    const { oids, blobs } = this.batch;
    const index = oids.push(oid) - 1;
    const blob = (await blobs)[index];
    if (blob && blob.buffer.byteLength <= MOST_KEPT_BYTES) this.keptBlobs.set(oid, blob);
    return blob;
  }

  private async edit(tree: string, args: readonly string[], input: Uint8Array | string): Promise<string> {
    const env = { GIT_INDEX_FILE: this.newIndexPath() };
    await this.git(["read-tree", tree], { env });
    await this.git(args, { env, input });
    return this.gitText(["write-tree"], { env });
  }

  private options(options: Partial<GitOptions>): GitOptions {
    return { cwd: this.folder, ...options, env: { ...PRISTINE, GIT_DIR: this.gitFolder, ...options.env } };
  }
}
