import { startsCommit } from "./series.js";

const IS_ENCODED = /^Content-Transfer-Encoding: *base64 *\n/im;

/** A damaged body stays as it is, so that it is refused and not read in part. */
function decoded(mail: string): string {
  const text = mail.replaceAll("\r\n", "\n");
  const bodyStart = text.indexOf("\n\n") + 1;
  const headers = text.slice(0, bodyStart);
  if (!IS_ENCODED.test(headers)) return mail;
  const body = text.slice(bodyStart).replace(/\s/g, "");
  const bytes = Buffer.from(body, "base64");
  if (bytes.toString("base64") !== body) return mail;
  return `${headers.replace(IS_ENCODED, "")}\n${bytes.toString("latin1")}`;
}

/** A patch whose mails are in base64, as `export` writes one that has carriage returns, with their bodies as text. */
export function withMailsDecoded(given: Buffer): Buffer {
  const pieces = given.toString("latin1").split(/^(?=From )/m);
  const mails: string[] = [];
  for (const piece of pieces) {
    const isNew = mails.length === 0 || startsCommit(piece.slice(0, piece.indexOf("\n")));
    mails.push(isNew ? piece : mails.pop() + piece);
  }
  return Buffer.from(mails.map(decoded).join(""), "latin1");
}
