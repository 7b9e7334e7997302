import { groupBy } from "../../../core/collections.js";
import type { BehaviourRules } from "../../../project/behaviour.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { lineOf, nodesOf, stringOf } from "../../../syntax/nodes.js";
import { withSyntax } from "../../../syntax/parse.js";
import { definitionsIn } from "./definitions.js";
import { pythonTypes, sourceOf } from "./source.js";
import { testsFor } from "./tests.js";

const LOOKS_LIKE_PATTERN = /\\[dswDSW.]|\[.+\][*+?{]|\(\?|\.[*+]|^\^|\[\^/;

/** As JavaScript writes it. A verbose pattern's layout is taken out. */
function portable(pattern: string): string {
  return (pattern.includes("\n") ? pattern.replace(/\s#.*|\s/g, "") : pattern)
    .replace(/\(\?P<\w+>/g, "(?:")
    .replace(/\(\?[aiLmsux]+\)|\\[AZ]/g, "");
}

export const pythonBehaviour: BehaviourRules = {
  ...pythonTypes,
  definitionsIn,
  patternsIn: (node) =>
    nodesOf(node, ["string"])
      .filter((each) => each.parent?.type !== "expression_statement")
      .map(stringOf)
      .filter((text) => LOOKS_LIKE_PATTERN.test(text))
      .map(portable),

  // The recorder starts when a module with targets has loaded.
  async recording(files, _sources, targets) {
    const changed = new Map<string, string>();
    for (const [path, own] of groupBy(targets, (target) => target.path)) {
      const text = (await files.text(path)) ?? "";
      const lines = await withSyntax("python", text, (root) =>
        definitionsIn(root, path, files).flatMap(({ name, node }) => {
          const target = own.find((each) => each.name === name);
          return target ? [`${lineOf(node)}: (${targets.indexOf(target)}, ${Number(target.isDirect)})`] : [];
        }),
      );
      const start = [
        '__import__("sys").path.append(__import__("os").environ["REPOPILOT_ASSETS"] + "/python")',
        `__import__("repopilot_calls").watch(globals(), {${lines.join(", ")}})`,
      ];
      changed.set(path, `${text}\n${start.join("\n")}\n`);
    }
    return changed;
  },
  evaluator: ["python", `${INSIDE.assets}/python/evaluate.py`],
  probe: (place) => `repopilot_reach(${place})`,
  sourceOf,
  binding: (name, source) => `${name} = ${source}`,
  testsFor,
};
