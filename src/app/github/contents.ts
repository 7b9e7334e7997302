import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { hasCode, UserError } from "../../core/errors.js";
import { fitItems } from "../../core/fit.js";
import { plural } from "../../core/text.js";
import type { GitHub } from "../../github/client.js";
import { checkedRepository, type Repository } from "../../github/references.js";
import { Blob, Contents, Tree } from "../../github/replies.js";
import type { App } from "../app.js";
import { connect } from "./connect.js";
import { type Page, pageEnd } from "./pages.js";

interface Place extends Repository {
  path: string;
  ref?: string | null;
}

interface Lines {
  start_line?: number | null;
  end_line?: number | null;
}

const MAX_TEXT_BYTES = 100_000;
/** The largest file that a range is read from. */
const MAX_RANGED_FILE_BYTES = 10_000_000;
/** GitHub cuts a listing off here, and does not say so. */
const LISTING_CAP = 1000;

function checkedPlace(given: Place) {
  const segments = given.path.split("/").filter((segment) => segment !== "" && segment !== ".");
  if (segments.includes("..")) {
    throw new UserError("bad-usage", 'A path cannot hold "..".', "Give it from the repository's root.");
  }
  return { ...checkedRepository(given), path: segments.join("/"), ref: given.ref || null };
}

async function readContents(github: GitHub, place: Place) {
  // Only this media type describes a file over 1 MB, and gives a directory's tree.
  const parameters = { ...place, mediaType: { format: "object" } };
  return (await github.get("/repos/{owner}/{repo}/contents/{path}", parameters, Contents)).data;
}

async function readDirectory(github: GitHub, place: Place) {
  const { owner, repo, path, ref } = place;
  const contents = await readContents(github, place).catch((error) => {
    if (path === "" && hasCode(error, "github-empty-repository")) return undefined;
    throw error;
  });
  if (!contents) return { all: [], note: "The repository has no commits." };
  if (!("entries" in contents)) {
    throw new UserError("not-a-directory", `${path} is a ${contents.type}, not a directory.`, "Use get_file.");
  }
  if (contents.entries.length < LISTING_CAP) return { all: contents.entries };
  const tree_sha = contents.sha ?? `${ref ?? "HEAD"}:${path}`;
  const { data } = await github.get("/repos/{owner}/{repo}/git/trees/{tree_sha}", { owner, repo, tree_sha }, Tree);
  return { all: data.tree, isCut: data.truncated };
}

export async function listDirectory(app: App, request: Place & Page) {
  const place = checkedPlace(request);
  const { all, note, isCut = false } = await readDirectory(connect(app), place);
  const end = request.page * request.limit;
  const wanted = all
    .toSorted((a, b) => Number(b.type === "dir") - Number(a.type === "dir") || a.name.localeCompare(b.name, "en"))
    .slice(end - request.limit, end)
    .map(({ name, type, size }) => ({ name, path: posix.join(place.path, name), type, size }));
  const entries = fitItems(wanted);
  return {
    ...place,
    entries,
    returned_entries: entries.length,
    total_entries: all.length,
    truncated: isCut || entries.length < all.length,
    ...pageEnd(
      request,
      end < all.length,
      wanted.length - entries.length,
      note ?? false,
      isCut && "GitHub cut this listing off, so there are more entries than total_entries. Clone it to see them.",
    ),
  };
}

function tooLarge(what: string, bytes: number, limit: number, hint: string): UserError {
  return new UserError("file-too-large", `${what} has ${bytes} bytes, and the limit is ${limit}.`, hint);
}

async function readFile(github: GitHub, place: Place, isRanged: boolean): Promise<Buffer> {
  const { owner, repo, path } = place;
  const file = await readContents(github, place);
  const notAFile = (what: string, hint: string) => new UserError("not-a-file", `${path || "/"} is ${what}.`, hint);
  if ("entries" in file) throw notAFile("a directory", "Use list_directory.");
  if (file.type === "symlink")
    throw notAFile(`a link to ${file.target}`, "Ask for its target, if that is in the repository.");
  if (file.type === "submodule" || file.submodule_git_url) {
    throw notAFile(`a submodule: ${file.submodule_git_url} at ${file.sha}`, "Read it from that repository.");
  }
  if (file.size === 0) return Buffer.alloc(0);
  if (file.size > MAX_RANGED_FILE_BYTES)
    throw tooLarge(path, file.size, MAX_RANGED_FILE_BYTES, "Clone the repository.");
  if (file.size > MAX_TEXT_BYTES && !isRanged) {
    throw tooLarge(path, file.size, MAX_TEXT_BYTES, "Read part of it with start_line and end_line.");
  }
  // A file over 1 MB comes without its content.
  const { encoding, content } =
    file.encoding === "none" && file.size > MAX_TEXT_BYTES
      ? (await github.get("/repos/{owner}/{repo}/git/blobs/{sha}", { owner, repo, sha: file.sha }, Blob)).data
      : file;
  if (encoding === "base64") return Buffer.from(content, "base64");
  throw new UserError("not-text", `GitHub gave no readable content for ${path}.`, "Clone the repository.");
}

/** Exactly the lines asked for, or an error: never part of them. */
export async function getFile(app: App, request: Place & Lines) {
  const place = checkedPlace(request);
  const [start, end] = [request.start_line ?? 1, request.end_line ?? Infinity];
  if (end < start) throw new UserError("bad-usage", "end_line is before start_line.", "Lines count from 1.");
  const bytes = await readFile(connect(app), place, request.start_line != null || request.end_line != null);
  if (bytes.includes(0) || !isUtf8(bytes)) {
    throw new UserError("not-text", `${place.path} is binary, or is not UTF-8.`, "Only UTF-8 text can be read.");
  }
  const lines = bytes.length === 0 ? [] : bytes.toString().split(/(?<=\n)/);
  if (start > Math.max(1, lines.length)) {
    throw new UserError("bad-usage", `${place.path} has only ${plural(lines.length, "line")}.`, "Start earlier.");
  }
  const content = lines.slice(start - 1, end).join("");
  const size = Buffer.byteLength(content);
  if (size > MAX_TEXT_BYTES) {
    throw tooLarge("That range", size, MAX_TEXT_BYTES, `Ask for fewer of the file's ${plural(lines.length, "line")}.`);
  }
  return {
    ...place,
    size_bytes: bytes.length,
    encoding: "utf-8",
    start_line: start,
    end_line: Math.min(end, lines.length),
    total_lines: lines.length,
    content,
  };
}
