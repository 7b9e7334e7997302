// Digests blobs in this thread or in another.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { packagePath } from "../core/package.js";
import type { LanguageName } from "../syntax/parse.js";
import { type Digest, digestOf } from "./digest.js";

export interface Blob {
  bytes: Uint8Array;
  language: LanguageName | undefined;
}

export interface Digester extends AsyncDisposable {
  /** One call at a time. */
  digest(blobs: Blob[]): Promise<Digest[]>;
}

export async function digestEach(blobs: readonly Blob[]): Promise<Digest[]> {
  const digests: Digest[] = [];
  for (const { bytes, language } of blobs) {
    digests.push(await digestOf(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), language));
  }
  return digests;
}

export function inThisThread(): Digester {
  return { digest: digestEach, [Symbol.asyncDispose]: async () => {} };
}

export function inNewThread(): Digester {
  const worker = new Worker(packagePath("dist/search/digest-worker.js"), { execArgv: [] });
  const failed = once(worker, "error").then(([error]) => Promise.reject(error));
  // It may fail while no call is waiting; the next call then reports it.
  failed.catch(() => {});
  return {
    async digest(blobs) {
      worker.postMessage(blobs);
      return (await Promise.race([failed, once(worker, "message")]))[0];
    },
    async [Symbol.asyncDispose]() {
      await worker.terminate();
    },
  };
}
