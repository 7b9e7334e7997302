import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** It replaces a module, which no other file may get. */
const MOCKING = ["test/sandbox/seatbelt.test.ts"];

export default defineConfig({
  test: {
    setupFiles: ["test/support/setup.ts"],
    // Real sandboxes and package managers are slow on a busy machine. No test asserts on time.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 200_000, interval: 100 } },
    // The default leaves a core idle, and more files than cores is slower.
    maxWorkers: availableParallelism(),
    projects: [
      // The source is loaded once for each worker, not for each file.
      { extends: true, test: { name: "shared", include: ["test/**/*.test.ts"], exclude: MOCKING, isolate: false } },
      { extends: true, test: { name: "isolated", include: MOCKING } },
    ],
  },
});
