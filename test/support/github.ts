import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Ajv } from "ajv";
import { once } from "../../src/core/collections.js";

export const TOKEN = "a-made-up-token";
export const REPO = { owner: "octo", repo: "cart" };

/** OpenAPI 3.0 allows `nullable` with no `type`, and Ajv does not. */
const withNullAsChoice = (_, value) =>
  value?.nullable === true && !value.type ? { anyOf: [{ ...value, nullable: undefined }, { type: "null" }] } : value;

const description = once(() => {
  const { paths, components } = JSON.parse(readFileSync(process.env.TEST_GITHUB_OPENAPI, "utf8"));
  const ajv = new Ajv({ strict: false, validateFormats: false, inlineRefs: false, validateSchema: false });
  const schemas = JSON.parse(JSON.stringify(components.schemas, withNullAsChoice));
  ajv.addSchema({ components: { schemas } }, "github");
  return { paths, components, ajv };
});

/** Why GitHub's OpenAPI description does not allow this exchange, if it does not. */
export function departureFromGitHub({ method, path, query, headers }, { status = 200, body }) {
  const { paths, components, ajv } = description();
  const named = path.replace(/^\/repositories\/\d+/, "/repos/o/r").replace(/\/contents\/?$/, "/contents/.");
  const route = Object.keys(paths)
    .filter((each) => each.startsWith("/repos/") && new RegExp(`^${each.replace(/\{.+?\}/g, "[^/]+")}$`).test(named))
    .at(-1);
  const operation = paths[route]?.[method.toLowerCase()];
  if (!operation) return `${method} ${path} is no operation`;
  const resolved = (each, kind) => (each?.$ref ? components[kind][each.$ref.split("/").at(-1)] : each);
  const known = operation.parameters.map((each) => resolved(each, "parameters").name);
  const unknown = Object.keys(query).find((name) => !known.includes(name));
  if (unknown) return `${route} has no parameter ${unknown}`;
  // Refusals that any endpoint may give, such as rate limits, are not listed under each one.
  const content = resolved(operation.responses[status], "responses")?.content ?? {};
  const schema =
    (content[headers.accept?.replace(".v3", "")] ?? content["application/json"])?.schema ??
    (status >= 300 && { $ref: "#/components/schemas/basic-error" });
  if (!schema) return `${route} never answers ${status}`;
  const validate = ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/')));
  return validate(body) ? undefined : `${route}: ${ajv.errorsText(validate.errors)}`;
}

/**
 * GitHub on loopback. `routes` maps "METHOD /path", with /repos/octo/cart left out, to `{ status, headers, body }` or
 * to a function of the request and the raw response that gives one; if it gives nothing, nothing is sent.
 * Where TEST_GITHUB_OPENAPI is set, as in CI, closing it fails the test if an exchange was not one that GitHub allows.
 */
export async function fakeGitHub(routes = {}) {
  const requests = [];
  const exchanges = [];
  const server = createServer(async (incoming, response) => {
    const { pathname: path, searchParams } = new URL(incoming.url, "http://localhost");
    const { method, headers } = incoming;
    const sent = await text(incoming);
    const request = { method, path, headers, query: Object.fromEntries(searchParams), body: sent && JSON.parse(sent) };
    requests.push(request);
    const key = `${method} ${decodeURIComponent(path).replace("/repos/octo/cart", "").replace(/\/$/, "")}`;
    const route = routes[key] ?? { status: 404, body: { message: "Not Found" } };
    const reply = typeof route === "function" ? route(request, response) : route;
    if (!reply) return;
    exchanges.push([request, reply]);
    response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify(reply.body));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    routes,
    requests,
    env: { GITHUB_API_BASE_URL: url, GITHUB_TOKEN: TOKEN },
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
      if (!process.env.TEST_GITHUB_OPENAPI) return;
      const departures = exchanges.flatMap(([request, reply]) => departureFromGitHub(request, reply) ?? []);
      if (departures.length > 0) throw new Error(`The fake GitHub is not like the real one: ${departures.join("; ")}`);
    },
  };
}

/** A route that pages through these items. */
export function paged(items) {
  return ({ query }) => {
    const [page, size] = [Number(query.page ?? 1), Number(query.per_page ?? 30)];
    const link = `<https://example.com/repositories/3/items?page=${page + 1}>; rel="next"`;
    return { body: items.slice((page - 1) * size, page * size), headers: page * size < items.length ? { link } : {} };
  };
}
