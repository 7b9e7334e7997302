import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:https";
import { join } from "node:path";

/** Serves a repository over https on loopback, as `/acme/cart.git`. `/moved/…` redirects there. */
export async function gitHost(origin) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(origin.scratch, name));
  const subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject], {
    stdio: "pipe",
  });
  const requests = [];
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, async ({ url }, response) => {
    requests.push(url);
    if (url.startsWith("/moved/")) return response.writeHead(301, { location: url.replace("moved", "acme") }).end();
    const path = /^\/acme\/cart(?:\.git)?\/([^?]+)/.exec(url)?.[1];
    if (path === "info/refs") origin.git("update-server-info");
    const content = path && (await readFile(join(origin.root, ".git", path)).catch(() => undefined));
    response.writeHead(content ? 200 : 404).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    requests,
    url: `https://${host}/acme/cart.git`,
    env: { GIT_SSL_CAINFO: cert, no_proxy: "127.0.0.1" },
    [Symbol.asyncDispose]: async () => server.close().closeAllConnections(),
  };
}
