import { on } from "node:events";
import { parentPort } from "node:worker_threads";
import { readEach } from "./readers.js";

if (parentPort) {
  for await (const [{ kind, blobs }] of on(parentPort, "message")) parentPort.postMessage(await readEach(kind, blobs));
}
