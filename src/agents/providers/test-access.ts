// Whether an agent's program can share a sandbox with the project's tests, and what its copy then needs.
import type { Notice } from "../../core/errors.js";
import { quoted } from "../../core/shell.js";
import { INSIDE, type Mount } from "../../sandbox/sandbox.js";
import type { ProjectTests } from "../agent.js";
import type { Installation } from "./agent-sandbox.js";
import type { Copy } from "./copy.js";

const OLDEST_NODE = 20;

/** Variables that would steer the agent's own program, or that it needs for itself. */
const AGENTS_OWN = /^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|BOB)_|^(HOME|NODE_OPTIONS|TZ)$|_proxy$/i;

/** The tests, or why the agent cannot have them. */
export interface TestAccess {
  tests?: ProjectTests;
  warning?: Notice;
}

/** A container has one image, which must hold the agent's interpreter as well as the project's toolchain. */
function imageServesBoth(projects: string, agents: string): boolean {
  const [family, version = ""] = projects.split(":");
  return family === agents.split(":")[0] && !(family === "node" && Number.parseInt(version, 10) < OLDEST_NODE);
}

export function testAccessFor({ name, sandbox, program }: Installation, tests: ProjectTests): TestAccess {
  const { toolchain, env } = tests.environment.command;
  if (sandbox.name === "docker" && !imageServesBoth(toolchain.image, program.toolchain.image)) {
    const message = `${name} could not run the tests: it needs the image ${program.toolchain.image}, and they need ${toolchain.image}.`;
    return { warning: { code: "agent-without-tests", message, hint: "Leave out --sandbox docker." } };
  }
  const shared = Object.fromEntries(Object.entries(env).filter(([variable]) => !AGENTS_OWN.test(variable)));
  const exports = Object.entries(env).flatMap(([variable, value]) =>
    variable in shared ? [] : [`export ${variable}=${quoted(value)}; `],
  );
  const environment = { ...tests.environment, command: { ...tests.environment.command, env: shared } };
  const exporting = (line: string) => (line && exports.length > 0 ? `(${exports.join("")}${line})` : line);
  return { tests: { ...tests, environment, build: exporting(tests.build), command: exporting(tests.command) } };
}

/** Adds what set-up made and builds, so that none of that is taken for the agent's work. Gives the mounts that complete it. */
export async function installInto(
  copy: Copy,
  { environment, limits, build }: ProjectTests,
  signal: AbortSignal,
): Promise<Mount[]> {
  const dependencies = await environment.addInstalled(copy.path, { withoutIgnored: true });
  const mounts = [{ source: copy.path, target: INSIDE.source, writable: true }, ...dependencies];
  const settings = { ...environment.command, mounts, network: false, limits, signal };
  // If it fails, the agent sees that when it runs the tests.
  if (build) await environment.sandbox.run({ ...settings, argv: ["sh", "-c", build], cwd: INSIDE.source });
  await copy.ignoreAdded();
  return dependencies;
}
