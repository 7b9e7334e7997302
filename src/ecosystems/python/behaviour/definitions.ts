import { posix } from "node:path";
import type { Node } from "web-tree-sitter";
import type { TreeFiles } from "../../../git/tree-files.js";
import { type Definition, examplesOf } from "../../../project/behaviour.js";
import type { Argument, Call } from "../../../project/values.js";
import { fieldText } from "../../../syntax/parse.js";
import { pythonTypes } from "./source.js";

const isPublic = (name: string) => !name.startsWith("_") || name.endsWith("__");

/** The file's name, after those of the packages around it. */
function moduleOf(path: string, files: TreeFiles): string {
  const { dir, name } = posix.parse(path);
  const packageFile = `${dir}/__init__.py`;
  if (name === "__init__") return moduleOf(`${dir}.py`, files);
  return dir !== "" && files.has(packageFile) ? `${moduleOf(packageFile, files)}.${name}` : name;
}

function argumentsOf(fn: Node): Argument[] {
  const parameters = fn.childForFieldName("parameters")?.namedChildren.filter(({ type }) => type !== "comment") ?? [];
  const star = parameters.findIndex(({ text }) => text.startsWith("*"));
  return parameters.flatMap((parameter, index) => {
    const name = /^\w+/.exec(parameter.text)?.[0];
    if (!name) return [];
    const [type, isOptional] = [fieldText(parameter, "type") || undefined, parameter.type.includes("default")];
    const [value = type ? null : 1] = examplesOf(pythonTypes, type) ?? [];
    return [
      { name, type, value, isOptional, isOmitted: isOptional, isNamed: isOptional || (star >= 0 && index > star) },
    ];
  });
}

/** `owner` is the class whose body this is. */
function definitionsOf(block: Node, module: string, owner?: Call): Definition[] {
  const qualified = (name: string) => (owner ? `${owner.callee}.${name}` : name);
  return block.namedChildren.flatMap((node): Definition[] => {
    const inner = node.childForFieldName("definition") ?? node;
    const name = fieldText(inner, "name");
    const imports = owner?.imports ?? [{ from: module, name }];
    const body = inner.childForFieldName("body");
    if (inner.type === "class_definition" && body) {
      const initialiser = body.namedChildren.find((each) => fieldText(each, "name") === "__init__");
      const args = initialiser ? argumentsOf(initialiser).slice(1) : [];
      return definitionsOf(body, module, { callee: qualified(name), imports, args });
    }
    if (inner.type === "function_definition") {
      const all = argumentsOf(inner);
      const args = /^(self|cls)$/.test(all[0]?.name ?? "") ? all.slice(1) : all;
      const on = owner && (all[0]?.name === "self" ? owner : { code: owner.callee, imports });
      const isProperty = /^\s*@[\w.]*(property|setter)\s*$/m.test(
        node.text.slice(0, inner.startIndex - node.startIndex),
      );
      const isConstructor = owner !== undefined && name === "__init__";
      const example = on ? { callee: name, on, args: isProperty ? undefined : args } : { callee: name, imports, args };
      return [
        {
          name: qualified(name),
          node,
          kind: isConstructor ? "constructor" : "function",
          isPublic: qualified(name).split(".").every(isPublic),
          isReachable: true,
          example: isConstructor ? owner : example,
        },
      ];
    }
    if (/^(if_statement|try_statement|block|\w+_clause)$/.test(node.type)) return definitionsOf(node, module, owner);
    const target = node.type === "expression_statement" && /^\w+/.exec(node.text)?.[0];
    if (!target || node.firstChild?.type === "string") return [];
    return [
      { name: qualified(target), node, kind: "value", isPublic: isPublic(target), isReachable: isPublic(target) },
    ];
  });
}

export function definitionsIn(root: Node, path: string, files: TreeFiles): Definition[] {
  return path.endsWith(".py") ? definitionsOf(root, moduleOf(path, files)) : [];
}
