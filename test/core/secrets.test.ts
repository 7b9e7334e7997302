import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { findSecrets, redact } from "../../src/core/secrets.js";

const body = (length) => "a1B2c3D4".repeat(20).slice(0, length);
const PEM = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });

test.each([
  ["GitHub token", `ghp_${body(36)}`],
  ["AWS access key", `AKIA${body(16).toUpperCase()}`],
  ["Anthropic key", `sk-ant-api03-${body(80)}`],
  ["OpenAI key", `sk-proj-${body(80)}`],
  ["npm token", `npm_${body(36)}`],
  ["private key", PEM],
  ["private key", JSON.stringify(PEM)],
])("a %s is found and redacted", (kind, secret) => {
  expect(findSecrets(`key = ${secret}`).map((found) => found.kind)).toEqual([kind]);
  expect(redact(`key = ${secret}`)).not.toMatch(/[A-Za-z0-9+/]{16}/);
});

test.each([
  `sha512-${body(86)}`,
  `ghp_${"x".repeat(36)}`,
  `AKIA${"IOSFODNN7"}EXAMPLE`,
  `"${PEM.split("\n")[0]}" in text`,
  `task-${body(48)}`,
])("%s is no secret", (text) => {
  expect([findSecrets(text), redact(text)]).toEqual([[], text]);
});

test("a password in a URL is redacted, and does not refuse a patch", () => {
  const url = "postgres://app:hunter2@localhost/db";
  expect([findSecrets(url), redact(url)]).toEqual([[], "postgres://app:[redacted]@localhost/db"]);
});
