// This server runs code, so a request must come by one of its own names, from its own page, and with the token.
import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { UserError } from "../core/errors.js";
import { sha256 } from "../core/hash.js";
import { problem } from "./problems.js";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/**
 * Any other name could be one that a web page has pointed at this machine. The port is not compared, so that tunnels
 * and containers work.
 */
export function ownOrigin(publicUrls: readonly URL[]): MiddlewareHandler {
  const names = new Set([...LOOPBACK_NAMES, ...publicUrls.map(({ hostname }) => hostname)]);
  const origins = new Set(publicUrls.map(({ origin }) => origin));
  const hint = "Start the server with --public-url and the address by which it is reached.";
  return (c, next) => {
    const host = c.req.header("host")?.toLowerCase() ?? "";
    if (!names.has(host.replace(/:\d+$/, ""))) {
      throw new UserError("forbidden-host", "The server does not answer to that host name.", hint);
    }
    const origin = c.req.header("origin");
    if (origin !== undefined && origin !== `http://${host}` && !origins.has(origin)) {
      throw new UserError("forbidden-origin", "The server takes no requests from other sites' pages.", hint);
    }
    return next();
  };
}

export interface Tokens {
  token: string;
  /** Opens /mcp alone, so the agent that holds it cannot approve or apply its own work. */
  mcpToken: string;
}

export function bearerToken({ token, mcpToken }: Tokens): MiddlewareHandler {
  const digest = (text: string) => Buffer.from(sha256(text));
  return async (c, next) => {
    const given = digest(/^bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "");
    const accepted = c.req.path === "/mcp" ? [token, mcpToken] : [token];
    if (accepted.some((each) => timingSafeEqual(given, digest(each)))) return next();
    const hint = "Send Authorization: Bearer TOKEN, with REPOPILOT_TOKEN or the token that `repopilot serve` printed.";
    const notice = { code: "unauthorized", message: "The token is missing or wrong.", hint };
    return problem(notice, { "www-authenticate": "Bearer" });
  };
}

export function limitedBody(megabytes: number): MiddlewareHandler {
  const message = `The body has more than ${megabytes} MB.`;
  const notice = { code: "body-too-large", message, hint: "Send less in one request." };
  return bodyLimit({ maxSize: megabytes * 2 ** 20, onError: () => problem(notice, { connection: "close" }) });
}

/** Many clients name a type for every POST, also one with nothing in it. */
export const emptyBodyHasNoType: MiddlewareHandler = (c, next) => {
  const { headers } = c.req.raw;
  if (!headers.has("transfer-encoding") && !Number(headers.get("content-length"))) headers.delete("content-type");
  return next();
};
