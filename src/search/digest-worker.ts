import { on } from "node:events";
import { parentPort } from "node:worker_threads";
import { digestEach } from "./digesters.js";

if (parentPort) for await (const [blobs] of on(parentPort, "message")) parentPort.postMessage(await digestEach(blobs));
