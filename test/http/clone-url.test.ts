import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../src/core/errors.js";
import { parseCloneUrl } from "../../src/git/clone-url.js";

function outcomeOf(url) {
  try {
    return parseCloneUrl(url, ["git.test"]);
  } catch (error) {
    if (error instanceof UserError) return error.notice;
    throw error;
  }
}

test.for([
  "https://git.test/acme/cart.git",
  "HTTPS://Git.Test/acme/cart/",
  " https://git.test/acme/cart\r\n",
  "ssh://git@git.test/acme/cart.git",
  "git@git.test:acme/cart.git",
])("%j names acme/cart", (url) => {
  expect(outcomeOf(url)).toMatchObject({ identity: "git.test/acme/cart", name: "cart" });
});

test.for([
  "--upload-pack=x",
  "-u@git.test:acme/cart",
  "ssh://-oProxyCommand=x/acme/cart",
  "git@git.test:-x/cart",
  "ext::sh -c x",
  "file:///srv/cart",
  "http://git.test/acme/cart",
  "git://git.test/acme/cart",
  "https://git.test/acme/../cart",
  "https://git.test/acme/.git",
  "https://git.test/acme/cart\nhost=other.test",
  "https://git.test",
])("%j is not a URL to clone", (url) => {
  expect(outcomeOf(url).code).toBe("bad-url");
});

test.for([
  "https://other.test/a/b",
  "https://git.test.other.test/a/b",
  "https://git.test:8443/a/b",
  "git@other.test:a/b",
])("%s is on a host that is not allowed", (url) => expect(outcomeOf(url).code).toBe("not-granted"));

test.for([
  "https://me:hunter2@git.test/a/b",
  "https://hunter2@git.test/a/b",
  "ssh://me:hunter2@git.test/a/b",
  "https://git.test/a/b?token=hunter2",
])("the credential in %s is refused and not repeated", (url) => {
  expect(outcomeOf(url).code).toBe("bad-url");
  expect(JSON.stringify(outcomeOf(url))).not.toContain("hunter2");
});

test("a URL parser agrees on the host of whatever is accepted", () => {
  const piece = fc.constantFrom("git.test", "other.test", "/", "/a", "/a", "@", ":", "\\", "#", "?", ".", "-", "%2f");
  let accepted = 0;
  const agrees = fc.property(fc.array(piece, { maxLength: 5 }), (pieces) => {
    const { url } = outcomeOf(`https://git.test${pieces.join("")}`);
    if (url) expect([new URL(url).host, new URL(url).username, ++accepted > 0]).toEqual(["git.test", "", true]);
  });
  fc.assert(agrees, { seed: 1, numRuns: 2000 });
  expect(accepted).toBeGreaterThan(50);
});
