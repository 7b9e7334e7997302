// Which hosts an agent reaches. Every server here is the test's own, on loopback.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { openProxy } from "../../src/agents/providers/network/proxy.js";
import { upstreamsOf } from "../../src/agents/providers/network/upstream.js";
import { hostRuleOf } from "../../src/core/hosts.js";
import { CART } from "../support/projects.js";
import { bareMachine } from "./support/machine.js";
import { FIX, report } from "./support/scripts.js";

/** Answers with its name, and notes what it was asked for. */
async function listening(name, host = "127.0.0.1") {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push([url, headers["proxy-authorization"]]);
    response.end(name);
  });
  await once(server.listen(0, host), "listening");
  const address = `${host}:${server.address().port}`;
  return { asked, address, url: `http://${address}/`, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}

describe("the proxy", () => {
  async function through(proxy, url, credentials = new URL(proxy.env.HTTP_PROXY).password) {
    const headers = { "proxy-authorization": `Basic ${btoa(`agent:${credentials}`)}` };
    const options = { host: "127.0.0.1", port: proxy.hostPorts[0], path: url, headers, agent: false };
    const [response] = await once(request(options).end(), "response");
    return `${response.statusCode} ${await text(response)}`;
  }

  test("serves only its agent, and only the allowed hosts", async () => {
    await using allowed = await listening("allowed");
    await using other = await listening("other");
    const refused = new Set();
    await using proxy = await openProxy([hostRuleOf(allowed.address)], upstreamsOf({}), refused);

    expect(await through(proxy, allowed.url)).toBe("200 allowed");
    expect(await through(proxy, allowed.url, "wrong")).toMatch(/^407/);
    expect(await through(proxy, other.url)).toMatch(/^403 RepoPilot/);
    const headers = { "proxy-authorization": `Basic ${btoa(`agent:${new URL(proxy.env.HTTP_PROXY).password}`)}` };
    const tunnel = { host: "127.0.0.1", port: proxy.hostPorts[0], method: "CONNECT", path: other.address, headers };
    expect((await once(request(tunnel).end(), "connect"))[0].statusCode).toBe(403);
    expect([[...refused], other.asked, allowed.asked.length]).toEqual([[other.address], [], 1]);
  });

  // Only Linux answers on all of 127/8.
  test.runIf(process.platform === "linux")(
    "goes on through the user's own, whose password the agent never sees",
    async () => {
      await using remote = await listening("directly", "127.0.0.2");
      await using own = await listening("by the user's proxy");
      const user = { HTTP_PROXY: `http://me:sesame@${own.address}` };
      await using chained = await openProxy([hostRuleOf(remote.address)], upstreamsOf(user), new Set());
      await using exempt = await openProxy(
        [hostRuleOf(remote.address)],
        upstreamsOf({ ...user, no_proxy: "127.0.0.2" }),
        new Set(),
      );

      expect(await through(chained, remote.url)).toBe("200 by the user's proxy");
      expect(own.asked).toEqual([[remote.url, `Basic ${btoa("me:sesame")}`]]);
      expect(JSON.stringify(chained.env)).not.toContain("sesame");
      expect(await through(exempt, remote.url)).toBe("200 directly");
    },
  );
});

test("a custom agent keeps the whole network, with a warning, until a host is named", async () => {
  await using first = await listening("first");
  await using second = await listening("second");
  await using repo = bareMachine(CART);
  const ask = ({ url }) => `node -e 'fetch("${url}").then((reply) => reply.text(), () => "closed").then(console.log)'`;
  repo.env.REPOPILOT_AGENT_COMMAND = `sh ${repo.save("agent.sh", `${FIX}\n${report(`{ ${ask(first)}; ${ask(second)}; }`)}`)}`;
  const flags = ["--agent", "command", "--allow-live-provider", "--unmetered", "--run", "--allow-write", "src"];

  const open = (await repo.cli("do", "Round", ...flags, "--json")).json();
  expect(open).toMatchObject({ attempts: [{ summary: "first\nsecond" }], warnings: [{ code: "open-network" }] });
  expect((await repo.cli("status", "last")).stdout).toContain("sh had the whole network");
  const closed = (await repo.cli("do", "Round", ...flags, "--allow-host", first.address, "--json")).json();
  expect(closed).toMatchObject({ attempts: [{ summary: "first\nclosed" }], warnings: [] });
});
