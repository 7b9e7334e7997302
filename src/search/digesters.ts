// Digests blobs in this thread or in another.
import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { packagePath } from "../core/package.js";
import type { LanguageName } from "../syntax/parse.js";
import { type Digest, digestOf } from "./digest.js";

export interface Blob {
  bytes: Uint8Array;
  language: LanguageName | undefined;
}

export interface Digester extends AsyncDisposable {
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
  const worker = new Worker(packagePath("dist/command/digest-worker.js"), { execArgv: [] });
  // It answers in the order in which it is asked. Its failure is thrown once, and then the answers end.
  const answers = on(worker, "message");
  return {
    async digest(blobs) {
      worker.postMessage(blobs);
      const { done, value } = await answers.next();
      if (done) throw new Error("A parser thread has failed.");
      return value[0];
    },
    async [Symbol.asyncDispose]() {
      await worker.terminate();
    },
  };
}
