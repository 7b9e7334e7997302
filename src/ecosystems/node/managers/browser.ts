// A Chromium that is on the machine, for Playwright. None is ever downloaded.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../../core/errors.js";
import { ask, homeOf, installedUnder } from "../../../environments/toolchains/installed.js";
import { provideTool } from "../../../environments/toolchains/provide.js";
import type { Host, ProvidedTool, Tool } from "../../../environments/toolchains/tool.js";

/** The programs themselves. The scripts on PATH that start them read files that the sandbox hides. */
const SYSTEM_BROWSERS = [
  "/usr/lib/chromium/chromium",
  "/usr/lib64/chromium-browser/chromium-browser",
  "/opt/google/chrome/chrome",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

const CHROMIUM: Tool = {
  name: "chromium",
  async candidates(host) {
    const cache = host.env.PLAYWRIGHT_BROWSERS_PATH ?? join(homeOf(host), ".cache/ms-playwright");
    const cached = ["chrome-linux64/chrome", "chrome-linux/chrome"].map((program) => installedUnder([cache], program));
    const system = SYSTEM_BROWSERS.filter((path) => existsSync(path)).map((program) => ({ program, neutral: true }));
    return [...(await Promise.all(cached)).flat(), ...system];
  },
  async inspect(host, candidate) {
    const version = /\d+(\.\d+){2}/.exec((await ask(host, candidate, ["--version"])) ?? "")?.[0];
    const { program } = candidate;
    return version === undefined ? undefined : { version, program, root: dirname(program).replace(/\/MacOS$/, "") };
  },
};

/** Undefined if there is none. Playwright then says so for each test that needs one. */
export async function provideBrowser(host: Host): Promise<ProvidedTool | undefined> {
  if (host.usesImage) return undefined;
  try {
    const browser = await provideTool(host, CHROMIUM);
    return { ...browser, toolchain: { ...browser.toolchain, bin: [] } };
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
