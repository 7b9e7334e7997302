import { resolve } from "node:path";
import envPaths from "env-paths";

/** REPOPILOT_HOME. */
export function homeOf(env: NodeJS.ProcessEnv): string {
  const paths = envPaths("repopilot", { suffix: "" });
  // On Linux, env-paths calls the state folder `log`.
  return resolve(env.REPOPILOT_HOME || (process.platform === "linux" ? paths.log : paths.data));
}
