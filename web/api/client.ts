import { UserError } from "../../src/core/errors.js";
import { visible } from "../format.js";
import { recall } from "../preferences.js";
import { errorOf, type Problem } from "./problems.js";

const offline = () =>
  new UserError("offline", "The server does not answer.", "The page goes on when `repopilot serve` runs again.");

export const authorization = () => ({ authorization: `Bearer ${recall("token") ?? ""}` });

/** Every text from the server passes here, so none can hide or reorder what a reviewer reads. */
export function parse<T>(json: string): T {
  return JSON.parse(json, (_, value) => (typeof value === "string" ? visible(value.replaceAll("\r\n", "\n")) : value));
}

export async function request(path: string, method = "GET", body?: object): Promise<Response> {
  const headers = { ...authorization(), ...(body && { "content-type": "application/json" }) };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw offline();
  });
  if (response.ok) return response;
  // Anything else is a proxy's own page, as when the server behind it is starting again.
  if (!response.headers.get("content-type")?.includes("problem+json")) throw offline();
  throw errorOf(parse<Problem>(await response.text()));
}

export async function get<T>(path: string): Promise<T> {
  return parse(await (await request(path)).text());
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return parse(await (await request(path, "POST", body)).text());
}
