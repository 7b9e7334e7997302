import { expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { canMakeNamespaces, survive } from "./chaos.js";

test("each run takes each step once, through a killed worker, a frozen one and a database crash", async (context) => {
  needs(context, process.env.TEST_POSTGRES_BIN, "PostgreSQL with pgvector (TEST_POSTGRES_BIN)");
  needs(context, canMakeNamespaces(), "root and iproute2, to make network namespaces");

  const { transitions } = await survive({ runs: 12, proveEvery: 12 });

  expect(Object.values(transitions)).not.toContain(0);
});
