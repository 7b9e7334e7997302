// Reads blobs in this thread or in another.
import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { packagePath } from "../core/package.js";
import type { LanguageName } from "../syntax/parse.js";
import { type Chunking, chunkingOf } from "./chunks.js";
import { type Digest, digestOf } from "./digest.js";

/** What is kept of a blob. Each depends on the bytes and the language alone, so any path or commit can share it. */
export interface Readings {
  digest: Digest;
  chunking: Chunking;
}

export type Kind = keyof Readings;

interface Blob {
  bytes: Uint8Array;
  language: LanguageName | undefined;
}

export interface Reader extends AsyncDisposable {
  read<K extends Kind>(kind: K, blobs: Blob[]): Promise<Readings[K][]>;
}

const READERS: { [K in Kind]: (bytes: Buffer, language: Blob["language"]) => Readings[K] | Promise<Readings[K]> } = {
  digest: digestOf,
  chunking: chunkingOf,
};

export async function readEach<K extends Kind>(kind: K, blobs: readonly Blob[]): Promise<Readings[K][]> {
  const readings: Readings[K][] = [];
  for (const { bytes, language } of blobs) {
    readings.push(await READERS[kind](Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), language));
  }
  return readings;
}

export function inThisThread(): Reader {
  return { read: readEach, [Symbol.asyncDispose]: async () => {} };
}

export function inNewThread(): Reader {
  const worker = new Worker(packagePath("dist/command/digest-worker.js"), { execArgv: [] });
  // It answers in the order in which it is asked. Its failure is thrown once, and then the answers end.
  const answers = on(worker, "message");
  return {
    async read(kind, blobs) {
      worker.postMessage({ kind, blobs });
      const { done, value } = await answers.next();
      if (done) throw new Error("A parser thread has failed.");
      return value[0];
    },
    async [Symbol.asyncDispose]() {
      await worker.terminate();
    },
  };
}
