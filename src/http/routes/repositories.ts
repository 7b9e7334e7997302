import { isAbsolute } from "node:path";
import { type OpenAPIHono, z } from "@hono/zod-openapi";
import {
  addCheckout,
  addClone,
  forgetRepository,
  getRepository,
  listRepositories,
  updateRepository,
} from "../../app/server/repositories.js";
import type { ServerContext } from "../../app/server/use-cases.js";
import { body, PROBLEMS, reply } from "../schemas/common.js";
import { NewRepository, RepositorySchema } from "../schemas/repositories.js";
import { NextPage, Paging, RepositoryPath as params } from "./parts.js";

const tags = ["Repositories"];
const responses = { 200: reply("The repository.", RepositorySchema), ...PROBLEMS };

export function addRepositoryRoutes(api: OpenAPIHono, { app, grants }: ServerContext): void {
  api.openapi(
    {
      method: "post",
      path: "/repositories",
      operationId: "addRepository",
      summary: "Clone a repository, or add a checkout of your own",
      tags,
      request: { body: body(NewRepository) },
      responses: { ...responses, 201: reply("The repository, which is new.", RepositorySchema) },
    },
    async (c) => {
      const given = c.req.valid("json");
      const source = "path" in given ? given.path : given.url;
      const add = "path" in given || isAbsolute(source) ? addCheckout : addClone;
      const { repository, isNew } = await add(app, grants, source);
      return c.json(repository, isNew ? 201 : 200, { location: `/repositories/${repository.id}` });
    },
  );

  api.openapi(
    {
      method: "get",
      path: "/repositories",
      operationId: "listRepositories",
      summary: "List the repositories, newest first",
      tags,
      request: { query: z.object(Paging) },
      responses: {
        200: reply("A page.", z.object({ repositories: z.array(RepositorySchema), next: NextPage })),
        ...PROBLEMS,
      },
    },
    async (c) => c.json(await listRepositories(app, c.req.valid("query")), 200),
  );

  const one = { path: "/repositories/{id}", tags, request: { params } };
  api.openapi(
    { ...one, method: "get", operationId: "getRepository", summary: "Read a repository", responses },
    async (c) => c.json(await getRepository(app, c.req.valid("param").id), 200),
  );

  api.openapi(
    {
      ...one,
      method: "post",
      path: "/repositories/{id}/update",
      operationId: "updateRepository",
      summary: "Move a clone to the remote's default branch as it is now",
      responses,
    },
    async (c) => c.json(await updateRepository(app, grants, c.req.valid("param").id), 200),
  );

  api.openapi(
    {
      ...one,
      method: "delete",
      operationId: "forgetRepository",
      summary: "Take a repository off the list; its files and runs stay",
      responses: { 204: { description: "It is off the list." }, ...PROBLEMS },
    },
    async (c) => {
      await forgetRepository(app, c.req.valid("param").id);
      return c.body(null, 204);
    },
  );
}
