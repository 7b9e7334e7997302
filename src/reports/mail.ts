// A patch as a mail for `git am`.
import { firstLine } from "../core/text.js";

export interface Mail {
  /** A name and an address in angle brackets. */
  author: string;
  date: Date;
  message: string;
  trailers: Record<string, string>;
  diff: Buffer;
}

/** git would take such a line for the start of the patch, of another mail, or for a header. */
const ENDS_THE_MESSAGE = /^(?=---|diff -|Index: |>?From[ :]|Subject:|Date:|\[PATCH|RepoPilot-|.*(>8|8<))/gm;

export function patchMail({ author, date, message, trailers, diff }: Mail): Buffer {
  const text = message
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .trim();
  const subject = firstLine(text, 72);
  const body = (text.split("\n")[0] === subject ? text.slice(subject.length).trim() : text).replace(
    ENDS_THE_MESSAGE,
    "| ",
  );
  const footer = Object.entries(trailers).map(([name, value]) => `${name}: ${value}\n`);
  const content = Buffer.concat([Buffer.from(`${body && `${body}\n\n`}${footer.join("")}---\n`), diff]);
  // `git am` takes carriage returns off a mail's lines, and leaves those that were encoded.
  const isEncoded = diff.includes("\r");
  const headers = [
    `From ${"0".repeat(40)} Mon Sep 17 00:00:00 2001`,
    `From: ${author}`,
    `Date: ${date.toUTCString()}`,
    `Subject: [PATCH] ${subject}`,
    "MIME-Version: 1.0",
    "Content-Type: text/plain; charset=UTF-8",
    `Content-Transfer-Encoding: ${isEncoded ? "base64" : "8bit"}`,
  ];
  const encoded = isEncoded ? Buffer.from(content.toString("base64").replace(/.{1,76}/g, "$&\n")) : content;
  return Buffer.concat([Buffer.from(`${headers.join("\n")}\n\n`), encoded]);
}
