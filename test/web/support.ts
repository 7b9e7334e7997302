import { afterAll, test } from "vitest";
import { CHROMIUM, launchBrowser } from "../support/browser.js";
import { needs } from "../support/needs.js";

let browser = null;

/** Gives a file's `test`, for tests that need the browser. */
export function browserTests() {
  afterAll(async () => {
    await (await browser)?.close();
    browser = null;
  });
  return (name, body) =>
    test(name, (context) => {
      needs(context, CHROMIUM, "Chromium");
      browser ??= launchBrowser();
      return body();
    });
}

/**
 * A tab that keeps what went wrong in it: a script's error, or a breach of the content security policy. With `beside`,
 * it is in the same window as that tab.
 */
export async function openTab(url, { beside, ...options } = {}) {
  const window = beside?.page.context() ?? (await (await browser).newContext(options));
  const page = await window.newPage();
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  await page.goto(url);
  const control = (name, role = "button") => page.getByRole(role, { name, exact: true }).first();
  const verdict = page.getByRole("region", { name: "Verdict" });
  return {
    page,
    faults,
    control,
    verdict,
    press: (name, role) => control(name, role).click(),
    sees: (text) => page.getByText(text).first().waitFor(),
    headline: (name) => verdict.getByRole("heading", { name, exact: true }).waitFor(),
    go: (path) => page.goto(new URL(`/#${path}`, url).href),
    [Symbol.asyncDispose]: () => (beside ? page : window).close(),
  };
}

/** A tab that is signed in, at this path of the page. */
export async function visit({ url, token }, path = "/", options = {}) {
  const tab = await openTab(`${url}/#token=${token}`, options);
  await tab.go(path);
  return tab;
}

export const PASSED = { verdict: "PASS", assurance: "ASSURANCE_FULL" };
export const READY = "READY_FOR_HUMAN_REVIEW";
