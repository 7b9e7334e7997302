import { UserError } from "../../src/core/errors.js";
import { visible } from "../format.js";
import { recall } from "../preferences.js";

export const authorization = () => ({ authorization: `Bearer ${recall("token") ?? ""}` });

/** Every text from the server passes here, so none can hide or reorder what a reviewer reads. */
export function parse<T>(json: string): T {
  return JSON.parse(json, (_, value) => (typeof value === "string" ? visible(value.replaceAll("\r\n", "\n")) : value));
}

export async function request(path: string, method = "GET", body?: object): Promise<Response> {
  const headers = { ...authorization(), ...(body && { "content-type": "application/json" }) };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new UserError("offline", "The server does not answer.", "Check that `repopilot serve` is still running.");
  });
  if (response.ok) return response;
  const { code, detail, hint } = parse<{ code: string; detail: string; hint: string }>(await response.text());
  throw new UserError(code, detail, hint);
}

export async function get<T>(path: string): Promise<T> {
  return parse(await (await request(path)).text());
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return parse(await (await request(path, "POST", body)).text());
}
