// Which services the base asks for. A workflow says how its tests really run, so it goes before a Compose file.
import { CONFIG_FILES, type Config } from "../../core/config.js";
import { isWithin } from "../../core/paths.js";
import { filesIn, type TreeFiles, textsOf } from "../../git/tree-files.js";
import type { PackageManager } from "../package-manager.js";
import { composePlans } from "./compose.js";
import {
  merged,
  NO_SERVICES,
  protocolOf,
  type Service,
  type ServicePlan,
  serviceAt,
  servicesInUrls,
} from "./service.js";
import { settingsPlans } from "./settings.js";
import { workflowPlans } from "./workflows.js";

/** How manifests name the clients of each server. */
const CLIENTS = {
  postgresql: /psycopg|asyncpg|pg8000|postgres|pgx|lib\/pq|["/]pg(-[\w-]+)?["\s/]|prisma|slonik/i,
  mysql: /mysql|mariadb|asyncmy|prisma/i,
  redis: /redis|valkey|bullmq|"bull"|\b(django[-_])?rq\b|\barq\b|lettuce|jedis/i,
};
/** A lock file names optional drivers that nobody installs, and tox.ini those of its other environments. */
const NAMES_TOO_MUCH = /lock|shrinkwrap|\.sum$|tox\.ini$/;

export interface ServiceRequest {
  /** The whole repository. */
  files: TreeFiles;
  folder: string;
  config: Config;
  manager?: PackageManager;
}

async function hasClientIn({ files, folder, manager }: ServiceRequest): Promise<(service: Service) => boolean> {
  if (!manager) return () => true;
  const own = filesIn(files, folder);
  const paths = own.paths.filter((path) => manager.isManifest(path) && !NAMES_TOO_MUCH.test(path));
  const texts = (
    await textsOf(
      own,
      paths.filter((path) => !isWithin(path, "examples")),
    )
  ).map(({ text }) => text);
  return ({ kind }) => texts.some((text) => CLIENTS[protocolOf(kind)].test(text));
}

function stated({ services = [] }: Config, source: string): Service[] {
  return services.flatMap(({ kind, version, extensions = [], ...address }) =>
    serviceAt(kind, address, source).map((service) => ({ ...service, version, extensions })),
  );
}

/** Of a project that is tested on several databases, the job or file with the most that it can use, and not MySQL's. */
function bestOf(plans: readonly ServicePlan[], hasClient: (service: Service) => boolean): ServicePlan | undefined {
  const worth = ({ services }: ServicePlan) =>
    merged(services.filter(hasClient)).reduce((sum, { kind }) => sum + (protocolOf(kind) === "mysql" ? 2 : 3), 0);
  return plans.filter((plan) => worth(plan) > 0).toSorted((a, b) => worth(b) - worth(a))[0];
}

export async function detectServices(request: ServiceRequest): Promise<ServicePlan> {
  const { files, folder, config } = request;
  const configFile = CONFIG_FILES.find((name) => files.has(name)) ?? "";
  if (config.services) return { services: merged(stated(config, configFile)), variables: [] };

  const [jobs, composed, alone] = await Promise.all([
    workflowPlans(files),
    composePlans(files, folder),
    settingsPlans(files, folder, config.env),
  ]);
  const inEnv = servicesInUrls(Object.values(config.env).join("\n"), configFile);
  // Most projects end here, before their manifests are read.
  if ([...jobs, ...composed, ...alone].flatMap(({ services }) => services).length + inEnv.length === 0)
    return NO_SERVICES;
  const hasClient = await hasClientIn(request);
  const chosen = bestOf(jobs, hasClient) ?? composed.find(({ services }) => services.some(hasClient)) ?? NO_SERVICES;
  const isUsable = ({ value, source }: ServicePlan["variables"][number]) =>
    servicesInUrls(value, source).every(hasClient);
  const given = chosen.variables.filter((each) => isUsable(each) && !(each.name in config.env));
  const known = { ...Object.fromEntries(given.toReversed().map(({ name, value }) => [name, value])), ...config.env };
  const settings = (await settingsPlans(files, folder, known)).filter(({ services }) => services.some(hasClient));
  const services = [
    ...chosen.services,
    ...inEnv,
    ...given.flatMap(({ value, source }) => servicesInUrls(value, source)),
    ...settings.flatMap((plan) => plan.services),
  ];
  const variables = [...given, ...settings.flatMap((plan) => plan.variables)];
  return {
    services: merged(services.filter(hasClient)),
    variables: variables.filter(({ name }, index) => variables.findIndex((each) => each.name === name) === index),
  };
}
