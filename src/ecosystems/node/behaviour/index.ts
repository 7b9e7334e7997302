import type { BehaviourRules } from "../../../project/behaviour.js";
import { nodesOf } from "../../../syntax/nodes.js";
import { assetPath } from "../runners/plugin.js";
import { definitionsIn } from "./definitions.js";
import { recording } from "./recording.js";
import { nodeTypes, sourceOf } from "./source.js";
import { testsFor } from "./tests.js";

/** Node starts quickly enough for each request to have a process of its own. */
const EACH_REQUEST =
  'while read -r name; do node "$0" "$1" "$2/$name" "$2/$name.answers" </dev/null >&2; echo $?; done';

export const nodeBehaviour: BehaviourRules = {
  ...nodeTypes,
  definitionsIn,
  patternsIn: (node) => nodesOf(node, ["regex_pattern"]).map(({ text }) => text),
  recording,
  evaluator: ["sh", "-c", EACH_REQUEST, assetPath("evaluate.cjs")],
  probe: (place, path) => `;(globalThis${/\.[cm]?tsx?$/.test(path) ? " as any" : ""}).repopilotReach?.(${place});`,
  sourceOf,
  binding: (name, source) => `const ${name} = ${source}`,
  testsFor,
};
