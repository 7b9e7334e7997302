// The user's own proxy, through which ours goes on.
import { UserError } from "../../../core/errors.js";

const variable = (user: NodeJS.ProcessEnv, name: string) => (user[name] || user[name.toUpperCase()] || "").trim();

function isExempt(user: NodeJS.ProcessEnv, hostname: string, port: number): boolean {
  return variable(user, "no_proxy")
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const [, name = "", only = port] = /^\*?\.?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
      return (
        entry === "*" || (name !== "" && Number(only) === port && `.${hostname.toLowerCase()}`.endsWith(`.${name}`))
      );
    });
}

/** Its URL for each destination, if there is one. */
export type Upstreams = (hostname: string, port: number, isHttp: boolean) => string | undefined;

/** Throws a `UserError` for a setting that cannot be read. */
export function upstreamsOf(user: NodeJS.ProcessEnv): Upstreams {
  const first = (...names: string[]) => {
    const name = names.find((each) => variable(user, each));
    const url = name && variable(user, name).replace(/^(?!\w+:\/\/)/, "http://");
    if (!url || (URL.canParse(url) && /^(https?|socks\w*):/i.test(url))) return url;
    const message = `${name?.toUpperCase()} is not the URL of a proxy.`;
    throw new UserError("bad-setting", message, "It looks like http://proxy.example.com:3128.");
  };
  // Node's programs fall back to the proxy for plain HTTP.
  const [http, https] = [first("http_proxy", "all_proxy"), first("https_proxy", "all_proxy", "http_proxy")];
  return (hostname, port, isHttp) => (isExempt(user, hostname, port) ? undefined : isHttp ? http : https);
}
