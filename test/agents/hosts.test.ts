// The rules about hosts, as pure functions. Nothing here opens a connection.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { networkFor } from "../../src/agents/providers/network/allowed.js";
import { upstreamsOf } from "../../src/agents/providers/network/upstream.js";
import { providerFor } from "../../src/agents/providers/providers.js";
import { allowsHost, checkedHosts, hostRuleOf } from "../../src/core/hosts.js";

describe("a host", () => {
  const allows = (given, ...target) => allowsHost(checkedHosts([given], "--allow-host").map(hostRuleOf), ...target);

  test.each([
    ["API.example.", "api.example", 443, true],
    ["api.example", "api.example", 22, false],
    ["api.example", "a.api.example", 443, false],
    ["api.example:80", "api.example", 443, false],
    ["https://me:pw@api.example/v1", "api.example", 443, true],
    ["*.api.example", "a.b.api.example", 443, true],
    ["*.api.example", "notapi.example", 443, false],
    ["bücher.example", "xn--bcher-kva.example", 443, true],
  ])("given as %s lets %s:%i through: %s", (given, name, port, isAllowed) => {
    expect(allows(given, name, port)).toBe(isAllowed);
  });

  test.each(["", "a b", "a.example/path", "a.example:0", "a.example:70000", "a*.example", "localhost", "ftp://a"])(
    "cannot be %j",
    (given) => expect(() => checkedHosts([given], "--allow-host")).toThrow(/^--allow-host names/),
  );

  test("means the same once it is stored", () => {
    const isStable = (url) => {
      expect(hostRuleOf(checkedHosts([url], "")[0])).toEqual(hostRuleOf(url));
    };
    fc.assert(fc.property(fc.webUrl(), isStable), { seed: 2 });
  });
});

test.each([
  ["claude", { ANTHROPIC_API_KEY: "k" }, [], ["its own"]],
  ["claude", { ANTHROPIC_BASE_URL: "https://gateway.example/v1" }, ["b.example"], ["gateway.example", "b.example"]],
  ["claude", { ANTHROPIC_API_KEY: "k" }, ["*"], "open"],
  ["claude", { CLAUDE_CODE_USE_BEDROCK: "1" }, [], "open, with a warning"],
  ["codex", { CODEX_API_KEY: "k" }, [], ["its own"]],
  ["claude", { ANTHROPIC_BASE_URL: "http://localhost" }, [], "open, with a warning"],
  ["codex", {}, [], ["its own"]],
  ["gemini", { GEMINI_API_KEY: "k" }, [], ["its own"]],
  ["bob", {}, [], "open, with a warning"],
  ["acp", { GEMINI_API_KEY: "k" }, [], "open, with a warning"],
  ["acp", { GEMINI_API_KEY: "k" }, ["b.example"], ["its own", "b.example"]],
])("%s with %j and the hosts %j gets %j", (name, env, named, expected) => {
  const { hosts, warning } = networkFor(providerFor({ name, command: ["gemini"] }, {}), { source: "k", env }, named);
  expect(
    hosts?.map((rule) => (rule.name.endsWith(".example") ? rule.name : "its own")) ??
      (warning ? "open, with a warning" : "open"),
  ).toEqual(expected);
});

test("the user's proxy settings are read as other programs read them", () => {
  const upstream = upstreamsOf({ https_proxy: "proxy.example:3128", NO_PROXY: ".inside.example, b.example:8443" });
  const targets = [
    ["a.inside.example", 443],
    ["notinside.example", 443],
    ["b.example", 8443],
    ["b.example", 443],
  ];

  expect(targets.map((target) => upstream(...target, false))).toEqual([
    undefined,
    "http://proxy.example:3128",
    undefined,
    "http://proxy.example:3128",
  ]);
  expect(() => upstreamsOf({ HTTPS_PROXY: "ftp://a" })).toThrow("HTTPS_PROXY is not");
});
