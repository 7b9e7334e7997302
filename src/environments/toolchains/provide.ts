// Gives a tool at a version that the project allows: the user's own if one fits, and otherwise conda-forge's.
import { dirname, join, relative } from "node:path";
import { unique } from "../../core/collections.js";
import { UserError } from "../../core/errors.js";
import type { Toolchain } from "../../sandbox/sandbox.js";
import { markUsed } from "../sealed.js";
import { downloadedVersions, downloadTool, placeOf } from "./downloaded.js";
import { shownOf } from "./installed.js";
import type { ChosenTool, Host, Installation, ProvidedTool, Requirement, Tool } from "./tool.js";
import {
  binding,
  describeRequirements,
  firstFitting,
  fromTested,
  likelyVersion,
  meets,
  ofItsTime,
  requirement,
  versionToInstall,
} from "./versions.js";

type Found = Pick<ProvidedTool, "version" | "origin" | "installation"> & { paths: string[] };

/** Stops at the first that leaves nothing to wish for, so the usual case starts one program. */
async function installationsOf(host: Host, tool: Tool, requirements: readonly Requirement[]): Promise<Installation[]> {
  const found: Installation[] = [];
  for (const candidate of await tool.candidates(host)) {
    const installation = await tool.inspect(host, candidate);
    if (!installation) continue;
    found.push(installation);
    if (meets(installation.version, requirements)) break;
  }
  return found;
}

function unavailable(tool: Tool, requirements: readonly Requirement[], had: string[], why: string): UserError {
  const wanted = [tool.name, describeRequirements(binding(requirements))].join(" ").trim();
  const has = had.length > 0 ? `This machine has ${unique(had).join(", ")}` : "This machine has none";
  const override = had[0] ? ` Or commit a repopilot.yaml with: toolchains: { ${tool.name}: "${had[0]}" }` : "";
  return new UserError(
    "no-toolchain",
    `The project needs ${wanted}. ${has}, and ${why}.`,
    `Install a ${tool.name} that fits, and put it on PATH.${override}`,
  );
}

async function findTool(host: Host, tool: Tool, requirements: readonly Requirement[]): Promise<Found> {
  const { downloads } = host;
  const { conda, series } = tool;
  const installed = await installationsOf(host, tool, requirements);
  const cached = downloads && conda ? await downloadedVersions(downloads, conda) : [];
  const had = [...installed.map(({ version }) => version), ...cached];
  const fitting = firstFitting(had, requirements);
  const foreseen = { version: fitting ?? likelyVersion(requirements, series), paths: [] };
  if (host.usesImage) {
    if (foreseen.version || binding(requirements).length === 0) return { ...foreseen, origin: "image" };
    throw unavailable(tool, requirements, had, "no version meets all of that");
  }

  const own = installed.find(({ version }) => version === fitting);
  if (own) {
    const paths = shownOf(host, own.root, tool.ownParts?.(own) ?? [relative(own.root, own.program)]);
    return { version: own.version, origin: "machine", installation: own, paths };
  }
  if (!downloads || !conda) throw unavailable(tool, requirements, had, "RepoPilot cannot install it");
  if (!fitting && downloads.policy === "planned") return { ...foreseen, origin: "planned" };
  if (!fitting && downloads.policy === "forbidden") {
    throw unavailable(tool, requirements, had, "--no-download forbids installing it");
  }
  const version =
    fitting ?? (await downloadTool(host, downloads, conda, (all) => versionToInstall(all, requirements, series)));
  if (!version) throw unavailable(tool, requirements, had, "conda-forge has none that fits");
  const place = placeOf(downloads, conda, version);
  await markUsed(place);
  const program = join(place, conda.program);
  const installation = { version, program, root: dirname(dirname(program)) };
  return { version, origin: "conda-forge", installation, paths: [place] };
}

function requirementsFor(
  { stated = {}, tested = {}, further = [], asOf, downloads }: Host,
  tool: Tool,
  asked: readonly Requirement[],
): Requirement[] {
  const range = stated[tool.name] ?? stated[tool.conda?.name ?? ""];
  const isSettled = binding(asked).length > 0 || downloads?.policy === "forbidden";
  const own =
    range === undefined
      ? [...asked, ...(asOf ? [] : fromTested(tested[tool.name], isSettled))]
      : requirement(range, "repopilot.yaml");
  const all = [...own, ...further.filter((each) => each.tool === tool.name)];
  return asOf ? [...all, ...ofItsTime(tool, asOf, all)] : all;
}

export function labelOf({ name, version }: ChosenTool): string {
  return version ? `${name} ${version}` : name;
}

/** Throws a `UserError` rather than give a version that a requirement rules out. */
export async function provideTool(host: Host, tool: Tool, asked: readonly Requirement[] = []): Promise<ProvidedTool> {
  const requirements = requirementsFor(host, tool, asked);
  const { paths, installation, ...found } = await findTool(host, tool, requirements);
  const chosen = { ...found, name: tool.name, requirements };
  host.onChosen?.(chosen);
  const bin = installation ? [dirname(installation.program)] : [];
  const toolchain = { paths, bin, image: tool.image?.(found.version) ?? "" };
  return { ...chosen, label: labelOf(chosen), installation, toolchain };
}

/** The image is the first one's. A system folder goes last on PATH, where it cannot hide another tool's version. */
export function joinToolchains(toolchains: readonly Toolchain[]): Toolchain {
  const bin = unique(toolchains.flatMap((each) => each.bin));
  const isSystem = (folder: string) => /^(\/usr(\/local)?)?\/s?bin$/.test(folder);
  return {
    paths: unique(toolchains.flatMap(({ paths }) => paths)),
    bin: [...bin.filter((folder) => !isSystem(folder)), ...bin.filter(isSystem)],
    image: toolchains[0]?.image ?? "",
  };
}
