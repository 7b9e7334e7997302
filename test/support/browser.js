import { chromium } from "playwright-core";
import which from "which";

export const CHROMIUM = ["chromium", "chromium-browser", "google-chrome"]
  .map((name) => which.sync(name, { nothrow: true }))
  .find(Boolean);

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** A headless Chromium that can look up no host: it reaches 127.0.0.1 alone. */
export function launchBrowser() {
  const args = [...QUIET, "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({ executablePath: CHROMIUM, args, timeout: 200_000 });
}
