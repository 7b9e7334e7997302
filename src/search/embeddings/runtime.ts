// ONNX Runtime is larger than all the rest of an install, so it is fetched when a model first needs it.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { readdir, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { hasCode, messageOf, UserError } from "../../core/errors.js";
import { redact } from "../../core/secrets.js";
import { firstLine } from "../../core/text.js";
import { type Downloads, downloadFolder } from "./downloads.js";

const NAME = "onnxruntime-node";
/** The last release that needs no install script. */
const VERSION = "1.17.0";

const MANIFEST = { dependencies: { [NAME]: VERSION } };

/** With these hashes, any registry can serve it and none can change it. */
const LOCK = {
  lockfileVersion: 3,
  packages: {
    "": MANIFEST,
    "node_modules/onnxruntime-common": {
      version: VERSION,
      integrity: "sha512-Vq1remJbCPITjDMJ04DA7AklUTnbYUp4vbnm6iL7ukSt+7VErH0NGYfekRSTjxxurEtX7w41PFfnQlE6msjPJw==",
    },
    [`node_modules/${NAME}`]: {
      version: VERSION,
      integrity: "sha512-pRxdqSP3a6wtiFVkVX1V3/gsEMwBRUA9D2oYmcN3cjF+j+ILS+SIY2L7KxdWapsG6z64i5rUn8ijFZdIvbojBg==",
      dependencies: { "onnxruntime-common": VERSION },
    },
  },
};

/** No model's owner can have this name. */
const folderOf = ({ cache }: Downloads) =>
  join(cache, "@onnxruntime", `${VERSION}-${process.platform}-${process.arch}`);

async function keepOnly(folder: string, kept: string): Promise<void> {
  for (const name of await readdir(folder)) if (name !== kept) await rm(join(folder, name), { recursive: true });
}

/** npm knows the user's registry, proxy and certificates. */
async function install(cwd: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<void> {
  await writeFile(join(cwd, "package.json"), JSON.stringify(MANIFEST));
  await writeFile(join(cwd, "package-lock.json"), JSON.stringify(LOCK));
  const flags = ["--ignore-scripts", "--global=false", "--prefix=.", "--no-audit", "--no-fund", "--loglevel=error"];
  await promisify(execFile)("npm", ["ci", ...flags], { cwd, env, signal });
  const binaries = join(cwd, "node_modules", NAME, "bin/napi-v3");
  await keepOnly(binaries, process.platform);
  await keepOnly(join(binaries, process.platform), process.arch);
}

export const hasRuntime = (downloads: Downloads) => existsSync(folderOf(downloads));

export async function fetchRuntime(downloads: Downloads, signal: AbortSignal): Promise<void> {
  if (hasRuntime(downloads)) return;
  downloads.progress("Downloading ONNX Runtime with npm (about 35 MB, once)");
  await downloadFolder(folderOf(downloads), downloads, (draft) => install(draft, downloads.env, signal)).catch(
    (error) => {
      signal.throwIfAborted();
      const cause = hasCode(error, "ENOENT") ? "npm is not on the PATH" : firstLine(error.stderr || messageOf(error));
      throw new UserError(
        "model-download-failed",
        `ONNX Runtime could not be downloaded: ${redact(cause)}.`,
        "Search works without it. Check that npm reaches its registry, or pass --no-embeddings.",
      );
    },
  );
}

export function loadRuntime<Runtime>(downloads: Downloads): Runtime {
  return createRequire(join(folderOf(downloads), "package.json"))(NAME);
}
