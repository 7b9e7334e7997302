import { parentPort } from "node:worker_threads";
import { type Blob, digestEach } from "./digesters.js";

parentPort?.on("message", async (blobs: Blob[]) => parentPort?.postMessage(await digestEach(blobs)));
