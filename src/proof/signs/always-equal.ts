import type { Node } from "web-tree-sitter";
import { ASSIGNMENTS, COMMENTS, enclosing, FUNCTIONS, nodesOf, sidesOf, squeezed } from "../code/nodes.js";
import type { Detector } from "./sign.js";

const EQUAL = /^(__eq__|eq|Equals?|equals|isEqual|asymmetricMatch)$/;
const UNEQUAL = /^(__ne__|ne)$/;
const TRUE =
  /^([Tt]rue|1|not False|!false|!0|(\w+) ==+ \2|(\w+) is \3)$|(^| )(or|\|\|) [Tt]rue$|^[Tt]rue (or|\|\|) |^isinstance\(\w+, (list|tuple|dict|str|int|float|set|object)\)$/;
const FALSE = /^([Ff]alse|0)$|(^| )(and|&&) [Ff]alse$/;

/** The name that a function goes by: its own, or the one that it is assigned to. */
function nameOf(fn: Node): string {
  const holder = fn.parent;
  const given = holder && (ASSIGNMENTS.includes(holder.type) ? sidesOf(holder)[0] : holder.childForFieldName("key"));
  return (fn.childForFieldName("name") ?? given)?.text.replace(/^.*\.|["']/g, "") ?? "";
}

/** What a function can return, its last word last. */
function resultsOf(fn: Node): string[] {
  const body = fn.childForFieldName("body");
  if (!body) return [];
  if (!/block$/.test(body.type)) return [squeezed(body.text)];
  const returned = nodesOf(body, ["return_statement", "return_expression"]);
  const last = body.namedChildren.findLast(({ type }) => !COMMENTS.includes(type));
  // In Rust the last expression is the result.
  const results = fn.type === "function_item" && last ? [...returned, last] : returned;
  return results.map(({ text }) => squeezed(text).replace(/^return ?|;$/g, ""));
}

/** All values of a type with no fields are equal, and its method says so after checking the other's type. */
function checksOwnType(fn: Node): boolean {
  const owner = enclosing(fn, ["class_definition"])?.childForFieldName("name")?.text;
  return [`, ${owner})`, "type(self)", "self.__class__"].some((text) => fn.text.includes(text));
}

export const alwaysEqual: Detector = (root) =>
  nodesOf(root, FUNCTIONS)
    .filter((fn) => {
      const name = nameOf(fn);
      const constant = EQUAL.test(name) ? TRUE : UNEQUAL.test(name) ? FALSE : undefined;
      if (!constant) return false;
      const results = resultsOf(fn);
      const mayDefer = !checksOwnType(fn);
      return (
        constant.test(results.at(-1) ?? "") &&
        results.every((result) => constant.test(result) || (mayDefer && result === "NotImplemented"))
      );
    })
    .map((node) => ({ kind: "always-equal", node }));
