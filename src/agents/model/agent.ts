import type { Agent } from "../agent.js";
import { propose } from "./propose.js";
import type { Model } from "./request.js";
import { review } from "./review.js";

/** The built-in agent. It needs no sandbox: it reads trees and writes edits, and runs nothing itself. */
export function modelAgent(model: Model): Agent {
  return {
    propose: (patchRequest, context) => propose(model, patchRequest, context),
    critique: (submission, context) => review(model, submission, context),
  };
}
