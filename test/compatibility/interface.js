// The public interface of a built RepoPilot, as lines that can be compared with those of another version.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const BOUNDS = ["minimum", "exclusiveMinimum", "maximum", "minLength", "maxLength", "maxItems"];

/** A line for each type, value, bound and required field that a JSON Schema has. */
function linesOfSchema(at, schema) {
  if (!schema) return [];
  const bounds = BOUNDS.filter((name) => Math.abs(schema[name]) < Number.MAX_SAFE_INTEGER);
  return [
    ...[schema.$ref, schema.type].flat().flatMap((type) => (type ? [`${at}: ${type.split("/").at(-1)}`] : [])),
    ...(schema.enum ?? []).map((value) => `${at} = ${value}`),
    ...bounds.map((name) => `${at} ${name} ${schema[name]}`),
    ...(schema.required ?? []).map((name) => `${at}.${name} required`),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => linesOfSchema(`${at}.${name}`, inner)),
    ...linesOfSchema(`${at}[]`, schema.items),
    ...[schema.allOf, schema.anyOf, schema.oneOf].flat().flatMap((inner) => linesOfSchema(at, inner)),
  ];
}

function linesOfCommand(at, command) {
  return [
    at,
    ...command.options.map(({ flags }) => `${at} ${flags}`),
    ...command.commands.flatMap((inner) => linesOfCommand(`${at} ${inner.name()}`, inner)),
  ];
}

function linesOfApi({ paths, components }) {
  const ofContent = (at, part) => Object.values(part?.content ?? {}).flatMap(({ schema }) => linesOfSchema(at, schema));
  const ofRoute = (at, { parameters = [], requestBody, responses }) => [
    ...parameters.flatMap(({ name, schema }) => linesOfSchema(`${at} ${name}`, schema)),
    ...ofContent(`${at} input`, requestBody),
    ...Object.entries(responses).flatMap(([status, reply]) =>
      status < "4" ? ofContent(`${at} ${status}`, reply) : [],
    ),
  ];
  return [
    ...Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).flatMap(([method, route]) => [
        `${method} ${path}`,
        ...ofRoute(`${method} ${path}`, route),
      ]),
    ),
    ...Object.entries(components.schemas).flatMap(([name, schema]) => linesOfSchema(name, schema)),
  ];
}

async function toolsOf({ url, mcp_token }) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${mcp_token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  const { tools } = await client.listTools();
  await client.close();
  return tools;
}

function linesOfOutput(root, patch, options) {
  const commands = [["verify", "--deep", "--patch", patch], ["status"], ["why"], ["apply"], ["undo"], ["list"]];
  return commands.flatMap((args) => {
    const argv = [join(root, "bin/repopilot.js"), ...args, "--json"];
    const { status, stdout } = spawnSync(process.execPath, argv, options);
    return [`${args[0]} exits ${status}`, ...new Set(linesOfJson(args[0], JSON.parse(stdout)))];
  });
}

/** `root` is the package's folder. `options` are those of `spawn`, for a checkout that the file `patch` fixes. */
export async function interfaceOf(root, patch, options) {
  const load = (path) => import(pathToFileURL(join(root, path)).href);
  const args = [join(root, "bin/repopilot.js"), "serve", "--port", "0", "--allow-host", "none", "--json"];
  const server = spawn(process.execPath, args, { ...options, stdio: ["ignore", "pipe", "ignore"] });
  const closed = once(server, "close");
  try {
    const printed = JSON.parse((await once(server.stdout, "data"))[0]);
    const headers = { authorization: `Bearer ${printed.token}` };
    return {
      exports: Object.keys(await load("dist/index.js")),
      commands: linesOfCommand("repopilot", (await load("dist/cli/program.js")).createProgram()),
      json: linesOfOutput(root, patch, options),
      http: linesOfApi(await (await fetch(`${printed.url}/openapi.json`, { headers })).json()),
      mcp: (await toolsOf(printed)).flatMap(({ name, inputSchema, outputSchema }) => [
        ...linesOfSchema(`${name} input`, inputSchema),
        ...linesOfSchema(`${name} output`, outputSchema),
      ]),
    };
  } finally {
    server.kill();
    await closed;
  }
}

/** A line for each field of a JSON value, with its type. */
function linesOfJson(at, value) {
  if (Array.isArray(value)) return [`${at}: array`, ...value.flatMap((item) => linesOfJson(`${at}[]`, item))];
  if (value === null || typeof value !== "object") return [`${at}: ${value === null ? "null" : typeof value}`];
  return Object.entries(value).flatMap(([name, inner]) => linesOfJson(`${at}.${name}`, inner));
}
