// Which functions a patch may have changed the behaviour of.
import type { Node } from "web-tree-sitter";
import { groupBy } from "../../../core/collections.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import type { BehaviourRules, Definition, Target } from "../../../project/behaviour.js";
import { lineOf } from "../../../syntax/nodes.js";
import { readCode } from "../../code/read-code.js";
import type { Lines } from "../../selection/test-map.js";
import { normalizedCode } from "../reverts.js";
import { type Constants, constantsIn, type Hints, hintsFrom } from "./hints.js";

/** All the definitions of one name in a file, as plain data. */
interface Summary extends Pick<Definition, "name" | "kind" | "isPublic" | "isReachable" | "example"> {
  path: string;
  line: number;
  spans: Lines[];
  code: string;
  constants: Constants;
}

export interface ChangedFunction extends Target, Pick<Summary, "line" | "spans" | "example"> {
  hints: Hints;
  /** False if it only uses something that changed. */
  isEdited: boolean;
  /** Set if it cannot be compared. */
  obstacle?: string;
}

/** Of a file that the patch leaves alone, both texts are the same. */
export interface SourceFile {
  path: string;
  before: string;
  after: string;
}

const ownName = ({ name }: Summary) => name.slice(name.lastIndexOf(".") + 1);
const classOf = ({ name }: Summary) => name.slice(0, Math.max(0, name.lastIndexOf(".")));

async function summariesOf(rules: BehaviourRules, files: TreeFiles, path: string, text: string): Promise<Summary[]> {
  const summaries = await readCode(path, text, (root, syntax) =>
    [...groupBy(rules.definitionsIn(root, path, files), ({ name }) => name).values()].flatMap((namesakes) => {
      const nodes: Node[] = namesakes.map(({ node }) => node);
      // Of overloads, the last has the body.
      const functions = namesakes.filter(({ kind }) => kind !== "value");
      const main = functions.findLast(({ isReachable }) => isReachable) ?? functions.at(-1) ?? namesakes[0];
      if (!main) return [];
      const { node, ...rest } = main;
      const code = nodes.map((each) => normalizedCode(each, syntax)).join("");
      const spans = nodes.map((each) => ({ start_line: lineOf(each), end_line: each.endPosition.row + 1 }));
      return [{ ...rest, path, line: lineOf(node), spans, code, constants: constantsIn(nodes, rules, syntax) }];
    }),
  );
  return summaries ?? [];
}

function uses(user: Summary, used: Summary): boolean {
  if (user === used || (user.path !== used.path && !used.isReachable)) return false;
  // What a constructor keeps to itself shows only in the methods.
  if (used.kind === "constructor" && used.isPublic) return user.path === used.path && classOf(user) === classOf(used);
  return user.constants.names.includes(used.kind === "constructor" ? classOf(used) : ownName(used));
}

/** `usersOf` gives the other files that have a word in them. */
export async function changedFunctions(
  rules: BehaviourRules,
  files: TreeFiles,
  changed: readonly SourceFile[],
  usersOf: (words: string[]) => Promise<SourceFile[]>,
): Promise<ChangedFunction[]> {
  const all: Summary[] = [];
  const old = new Map<Summary, Summary | undefined>();
  const read = async ({ path, before, after }: SourceFile) => {
    const now = await summariesOf(rules, files, path, after);
    const was = before === after ? now : await summariesOf(rules, files, path, before);
    for (const each of now)
      old.set(
        each,
        was.find(({ name }) => name === each.name),
      );
    all.push(...now);
  };
  for (const file of changed) await read(file);
  const edited = all.filter((each) => old.get(each)?.code !== each.code);
  const isComparable = (each: Summary) => each.kind !== "value" && each.isReachable && old.get(each) !== undefined;

  // Each affected definition, with the edits behind it. An edit spreads until it meets something that can be called.
  const causes = new Map(edited.map((each) => [each, new Set([each])]));
  const spread = () => {
    for (const [used, behind] of causes) {
      if (isComparable(used) && !(used.kind === "constructor" && edited.includes(used))) continue;
      for (const user of all.filter((each) => uses(each, used)))
        causes.set(user, new Set([...(causes.get(user) ?? []), ...behind]));
    }
  };
  spread();
  const shared = [...causes.keys()].filter(({ kind, isReachable }) => kind === "value" && isReachable);
  for (const file of shared.length > 0 ? await usersOf(shared.map(ownName)) : []) await read(file);
  spread();

  const compared = [...causes.keys()].filter(isComparable);
  const isCovered = (each: Summary) => compared.some((other) => causes.get(other)?.has(each));
  const hidden = edited.filter((each) => each.kind !== "value" && old.get(each) && !isCovered(each));
  return [...compared, ...hidden].map((each) => {
    const { path, name, line, spans, example, isPublic } = each;
    const edits = [...(causes.get(each) ?? [])].map((edit) => [old.get(edit)?.constants, edit.constants] as const);
    return {
      path,
      name,
      line,
      spans,
      example,
      // A private function and its callers may have changed their contract together.
      isDirect: isPublic || !edited.some((other) => uses(other, each)),
      isEdited: edited.includes(each),
      hints: hintsFrom(each.constants, edits),
      ...(!each.isReachable && { obstacle: "nothing outside its file can reach it" }),
    };
  });
}
