import type { OpenAPIHono } from "@hono/zod-openapi";
import { act, offersFor, type ServerContext } from "../../app/server/use-cases.js";
import { ACTIONS, type Action } from "../../core/review.js";
import { body, PROBLEMS, reply } from "../schemas/common.js";
import { ChangeRequest, Decision, NotedDecision } from "../schemas/requests.js";
import { OffersSchema, RunSchema } from "../schemas/runs.js";
import { RunPath as params, runAfter, Wait } from "./parts.js";

const tags = ["Decisions"];

const SUMMARIES: Record<Action, string> = {
  approve: "Pass the gate that waits for a person, and go on",
  reject: "Turn down a patch that waits for a person",
  "request-changes": "Send the patch back to its agent with a note",
  pause: "Stop the work, to go on later",
  resume: "Go on with a run that was paused or cut off",
  cancel: "End a run, and stop its work",
  apply: "Write a proven patch to the checkout, and test it there",
  undo: "Put back the files that apply changed",
};

export function addDecisionRoutes(api: OpenAPIHono, server: ServerContext): void {
  for (const action of ACTIONS) {
    const needsNote = action === "request-changes";
    const schema = needsNote
      ? ChangeRequest
      : ["approve", "reject", "resume"].includes(action)
        ? NotedDecision
        : Decision;
    api.openapi(
      {
        method: "post",
        path: `/runs/{id}/${action}`,
        operationId: needsNote ? "requestChanges" : `${action}Run`,
        summary: SUMMARIES[action],
        tags,
        request: { params, query: Wait, body: body(schema, needsNote) },
        responses: { 200: reply("The run, after the decision.", RunSchema), ...PROBLEMS },
      },
      async (c) => {
        const id = await act(server, c.req.valid("param").id, action, c.req.valid("json"));
        return c.json(await runAfter(server, id, c.req.valid("query").wait, c.req.raw), 200);
      },
    );
  }

  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/actions",
      operationId: "listActions",
      summary: "List what can be done to a run now",
      tags,
      request: { params },
      responses: { 200: reply("Each is the last part of a path to POST to.", OffersSchema), ...PROBLEMS },
    },
    async (c) => c.json(await offersFor(server, c.req.valid("param").id), 200),
  );
}
