// What installed dependencies ask of the toolchain, such as npm's `engines`.
import type { Notice } from "../../core/errors.js";
import { listed } from "../../core/text.js";
import { labelOf } from "./provide.js";
import type { ChosenTool, ToolRequirement } from "./tool.js";
import { binding, likelyVersion, meets, newestFirst } from "./versions.js";

function unmetBy({ name, version }: ChosenTool, asked: readonly ToolRequirement[]): ToolRequirement[] {
  // An image's tag stands for the latest release of its series.
  return asked.filter((each) => each.tool === name && version && !meets(`${version}.999`, [each]));
}

/** What a later version, and one that the project allows, would meet. Nothing if the chosen ones are as good as any. */
export function upgradesFor(chosen: readonly ChosenTool[], asked: readonly ToolRequirement[]): ToolRequirement[] {
  return chosen.flatMap((tool) => {
    const later = [...binding(tool.requirements), { range: `>${tool.version}`, source: "" }];
    const unmet = unmetBy(tool, asked);
    const met = asked.filter((each) => each.tool === tool.name && !unmet.includes(each));
    const taken: ToolRequirement[] = [];
    // Those that ask for the most go first, in case not all can be had.
    const least = (each: ToolRequirement) => likelyVersion([each]) ?? "";
    for (const each of [...unmet.toSorted((a, b) => newestFirst(least(a), least(b))), ...met]) {
      const isWanted = taken.length > 0 || unmet.includes(each);
      if (isWanted && likelyVersion([...later, ...taken, each])) taken.push(each);
    }
    return taken;
  });
}

export function unmetWarnings(chosen: readonly ChosenTool[], asked: readonly ToolRequirement[]): Notice[] {
  return chosen.flatMap((tool) => {
    const unmet = unmetBy(tool, asked).map(({ source, range }) => `${source} (${range})`);
    if (unmet.length === 0) return [];
    return {
      code: "other-version",
      message: `Tests ran on ${labelOf(tool)}, which these dependencies rule out: ${listed(unmet)}.`,
      hint: `Install a ${tool.name} that they and the project allow, or name one under \`toolchains\` in repopilot.yaml.`,
    };
  });
}
