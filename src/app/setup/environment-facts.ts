// The lines of `doctor` that say which toolchains and services a proof would use, and why.
import type { Service, ServicePlan } from "../../environments/services/service.js";
import { labelOf } from "../../environments/toolchains/provide.js";
import type { ChosenTool } from "../../environments/toolchains/tool.js";
import { describeRequirements } from "../../environments/toolchains/versions.js";

const ORIGINS: Record<ChosenTool["origin"], string> = {
  machine: "from this machine",
  "conda-forge": "from conda-forge",
  image: "from an image",
  planned: "to be downloaded from conda-forge",
};

export function describeTool(tool: ChosenTool): string {
  const why = tool.requirements.length > 0 ? `, for ${describeRequirements(tool.requirements)}` : "";
  return `${labelOf(tool)} ${ORIGINS[tool.origin]}${why}`;
}

/** Without passwords. */
export function describeService({ kind, port, hosts, logins, databases, scripts, sources }: Service): string {
  const list = (label: string, items: readonly string[]) =>
    items.length > 0 ? [`${label} ${items.join(" and ")}`] : [];
  return [
    `${kind} at ${["localhost", ...hosts].map((host) => `${host}:${port}`).join(" and ")}`,
    ...list(
      "user",
      logins.flatMap(({ user }) => user || []),
    ),
    ...list("database", databases),
    ...list("initialised by", scripts),
    ...list("because of", sources),
  ].join(", ");
}

export function describeVariables({ variables }: ServicePlan): string[] {
  return variables.map(({ name, source }) => `${name} from ${source}`);
}
