import { UserError } from "../core/errors.js";

export interface CloneUrl {
  /** What git is given. It starts with a letter and holds no credential. */
  url: string;
  /** With the port, if the URL names one. */
  host: string;
  /** The same for every spelling of one repository: with or without `.git`, over https or ssh. */
  identity: string;
  name: string;
}

const HOST = "[a-z0-9][a-z0-9.-]*";
const USER = String.raw`[a-z][\w.-]{0,31}@`;
const PATH = String.raw`(?<path>\w[\w.~-]*(?:/[\w.~][\w.~-]*)*)/?`;

/** Narrower than what git takes, so that no other transport, option or host can hide in a URL. */
const FORMS = [
  `https://(?<host>${HOST}(?::\\d{1,5})?)/${PATH}`,
  `ssh://(?:${USER})?(?<host>${HOST}(?::\\d{1,5})?)/${PATH}`,
  `${USER}(?<host>${HOST}):${PATH}`,
].map((form) => new RegExp(`^${form}$`, "i"));

/** No error repeats the text, which may hold a password. */
export function parseCloneUrl(text: string, allowedHosts: readonly string[]): CloneUrl {
  const url = text.trim().replace(/^\w+:\/\//, (scheme) => scheme.toLowerCase());
  if (/^https?:\/\/[^/]*@|^ssh:\/\/[^/@]*:[^/]*@/.test(url)) {
    const hint = "Leave them out, and give git a credential helper or an ssh key on the server's machine.";
    throw new UserError("bad-url", "The URL holds credentials.", hint);
  }
  const parts = FORMS.map((form) => form.exec(url)?.groups).find(Boolean);
  const path = parts?.path?.replace(/\.git$/i, "");
  const segments = path?.split("/") ?? [];
  if (!parts?.host || !path || segments.some((segment) => /^\.*$|^\.git$/i.test(segment))) {
    const hint = "It looks like https://github.com/pallets/flask.git or git@github.com:pallets/flask.git.";
    throw new UserError("bad-url", "That is not the https or ssh URL of a repository.", hint);
  }
  const host = parts.host.toLowerCase();
  if (!allowedHosts.some((allowed) => allowed.toLowerCase() === host)) {
    const hint = `Start it again with --allow-host ${host}.`;
    throw new UserError("not-granted", `The server may not clone from ${host}.`, hint);
  }
  return { url, host, identity: `${host}/${path}`, name: segments.at(-1) ?? path };
}
