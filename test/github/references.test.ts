import { expect, test } from "vitest";
import { parseReference, repositoryOfRemote } from "../../src/github/references.js";
import { REPO } from "../support/github.js";

const PUBLIC = "https://api.github.com";
const ENTERPRISE = "https://ghe.example.com/api/v3";

test.each([
  ["12", undefined],
  ["#12\r\n", undefined],
  ["octo/cart#12", REPO],
  ["https://github.com/octo/cart/issues/12#issuecomment-1", REPO],
  ["https://www.GitHub.com/octo/cart/pull/12/files?w=1", REPO],
  ["github.com/octo/cart/pull/12", REPO],
])("%j is number 12", (text, repository) => {
  expect(parseReference(text, PUBLIC)).toEqual({ repository, number: 12 });
});

test.each(["", "0", "-1", "12x", "octo/cart", "octo/..#1", "https://github.com/octo/cart/commit/12"])(
  "%j is refused",
  (text) => expect(() => parseReference(text, PUBLIC)).toThrow(expect.objectContaining({ code: "bad-usage" })),
);

test("an address on one GitHub is never looked up on another", () => {
  const address = "https://ghe.example.com/octo/cart/pull/1";

  expect(parseReference(address, ENTERPRISE).repository).toEqual(REPO);
  expect(() => parseReference(address, PUBLIC)).toThrow("is not on the GitHub at");
  expect(() => parseReference("https://github.com/octo/cart/pull/1", ENTERPRISE)).toThrow("is not on the GitHub at");
});

test.each([
  ["https://github.com/octo/cart", PUBLIC, REPO],
  ["https://me:secret@github.com/octo/cart.git/", PUBLIC, REPO],
  ["git@github.com:octo/cart.git", PUBLIC, REPO],
  ["git@github-work:octo/cart.git", PUBLIC, REPO],
  ["ssh://git@ssh.github.com:443/octo/cart.git", PUBLIC, REPO],
  ["git@ghe.example.com:octo/cart.git", ENTERPRISE, REPO],
  ["https://acme.ghe.com/octo/cart.git", "https://api.acme.ghe.com", REPO],
  ["git@gitlab.com:octo/cart.git", PUBLIC, undefined],
  ["https://github.example.com/octo/cart.git", PUBLIC, undefined],
  ["/srv/git/octo/cart.git", PUBLIC, undefined],
])("the remote %s, with the API at %s", (url, api, repository) => {
  expect(repositoryOfRemote(url, api)).toEqual(repository);
});
