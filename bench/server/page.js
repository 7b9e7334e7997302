import { launchBrowser } from "../../test/support/browser.js";
import { TESTS } from "./seed.js";

/** Each step's time, and the longest that the page could not answer during it (0 is under 50 ms). */
export async function measurePage({ sign_in_url }, id) {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(120_000);
    await page.goto(sign_in_url);
    await page.waitForSelector(".row");
    await page.evaluate(() => {
      window.stalls = [];
      new PerformanceObserver((list) =>
        window.stalls.push(...list.getEntries().map(({ duration }) => duration)),
      ).observe({ type: "longtask" });
    });
    const rows = {};
    const step = async (name, act, shown) => {
      const start = performance.now();
      await page.evaluate(act, id);
      await page.waitForFunction((text) => document.querySelector("main").textContent.includes(text), shown);
      const ms = Math.round(performance.now() - start);
      rows[name] = {
        ms,
        "longest stall ms": await page.evaluate(() => Math.round(Math.max(0, ...window.stalls.splice(0)))),
      };
    };
    await step(
      "open a diff of 5,000 files, the first of 5,000 lines",
      (run) => location.assign(`#/runs/${run}`),
      "price0 =",
    );
    await step(
      "scroll through 100 screens",
      async () => {
        scrollTo(0, document.body.scrollHeight / 2);
        for (let screen = 0; screen < 100; screen++) {
          await new Promise(requestAnimationFrame);
          scrollBy(0, innerHeight);
        }
      },
      "use(",
    );
    await step("jump to its end", () => scrollTo(0, document.body.scrollHeight), "part4998");
    await step(
      "split it",
      () => {
        scrollTo(0, 0);
        document.querySelector(".toolbar .choice :last-child").click();
      },
      "Math.round(cents * 0)",
    );
    await step("open 50,000 tests", (run) => location.assign(`#/runs/${run}/tests`), "of 50,000 tests");
    await page.getByLabel("Filter tests").focus();
    await step("filter them", () => document.execCommand("insertText", false, "49999"), `case ${TESTS - 1}`);
    return rows;
  } finally {
    await browser.close();
  }
}
