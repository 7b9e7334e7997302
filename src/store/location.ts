import { resolve } from "node:path";
import { UserError } from "../core/errors.js";

/** `shown` is the only form that may be printed: it holds no password. */
export type Location =
  { engine: "sqlite"; file: string; shown: string } | { engine: "postgres"; url: string; shown: string };

/** SQLAlchemy's URLs name a driver after the scheme, as in `postgresql+psycopg://`. */
const POSTGRES_SCHEME = /^postgres(?:ql)?(?:\+\w+)?:\/\//i;
/** Another database's URL, or a mistyped one. Taken for a file's name, it would put a password on disk. */
const CONNECTION_STRING = /^["']?(?:[\w+]+:\/|jdbc:|[^/:]+:[^/]*@)|\b(?:host|password|dbname)=/i;

function badUrl(): UserError {
  return new UserError(
    "bad-store",
    "The store's address is neither a file nor a PostgreSQL URL.",
    "Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, without quotes, and percent-encode any / ? # or % in the password.",
  );
}

export function parseLocation(text: string): Location {
  const trimmed = text.trim();
  if (!POSTGRES_SCHEME.test(trimmed)) {
    if (trimmed === "" || CONNECTION_STRING.test(trimmed)) throw badUrl();
    return { engine: "sqlite", file: resolve(text), shown: resolve(text) };
  }
  const url = trimmed.replace(POSTGRES_SCHEME, "postgresql://");
  // A socket's URL may name a user and no host, which `URL` refuses.
  const parsable = url.replace("@/", "@localhost/");
  if (!URL.canParse(parsable)) throw badUrl();
  const { username, host, pathname, search, hash } = new URL(parsable);
  // A raw delimiter in a password moves the rest of it into these parts.
  if (`${pathname}${hash}`.includes("@") || (pathname === "" && search.includes("@"))) throw badUrl();
  return { engine: "postgres", url, shown: `postgresql://${username && `${username}@`}${host}${pathname}` };
}
