import { posix } from "node:path";
import type { Node } from "web-tree-sitter";
import type { ImportedName } from "../../../core/deep-findings.js";
import { type Definition, examplesOf } from "../../../project/behaviour.js";
import type { Argument, Call, Value } from "../../../project/values.js";
import { fieldText } from "../../../syntax/parse.js";
import { exportedBy, exportsIn, WHOLE_MODULE } from "./exports.js";
import { nodeTypes } from "./source.js";

const FUNCTION = /^((generator_)?function(_declaration|_expression)?|arrow_function|method_definition)$/;
const CLASS = /^(abstract_)?class(_declaration)?$/;
const DEFAULTS: Record<string, Value> = {
  string: "a",
  number: 1,
  true: false,
  false: true,
  object: { entries: [] },
  array: [],
};

/** A name at the top of a module, or a member of what has one. */
interface Declared {
  name: string;
  member?: { name: string; isStatic: boolean };
  node: Node;
  value: Node | null;
  exportedAs?: string;
}

export interface NodeDefinition extends Definition {
  fn?: Node;
}

export function parametersOf(fn: Node): Node[] {
  const only = fn.childForFieldName("parameter");
  const all = only ? [only] : (fn.childForFieldName("parameters")?.namedChildren ?? []);
  return all.filter((each) => each.type !== "comment" && fieldText(each, "pattern") !== "this");
}

function argumentsOf(fn: Node | null | undefined): Argument[] {
  return (fn ? parametersOf(fn) : []).map((parameter) => {
    const fallback = parameter.childForFieldName("right") ?? parameter.childForFieldName("value");
    const declared = fieldText(parameter, "type").replace(/^:\s*/, "");
    const type = parameter.text.startsWith("...") ? declared.replace(/\[\]$/, "") : declared;
    const name = /^[\w$]+/.exec(parameter.text)?.[0];
    const isOptions = /^(\{|opt|config|settings)/.test(parameter.text);
    const [value = DEFAULTS[fallback?.type ?? (isOptions ? "object" : "string")] ?? null] =
      examplesOf(nodeTypes, type) ?? [];
    const isOmitted = fallback !== null || parameter.type === "optional_parameter";
    return { name, value, isOmitted, isOptional: isOmitted || !type, ...(type && { type }) };
  });
}

/** A name for what a file exports without one. */
function nameFor(path: string): string {
  const { dir, name } = posix.parse(path);
  const stem = name === "index" && !/(^|\/)(src|lib)?$/.test(dir) ? posix.basename(dir) : name;
  return stem
    .replace(/[^\w$]+(.?)/g, (_, letter) => letter.toUpperCase())
    .replace(/^(?=\d|(default|function|class)$)/, "_");
}

function assigned(node: Node, assignment: Node, path: string): Declared[] {
  const [target, value] = [fieldText(assignment, "left"), assignment.childForFieldName("right")];
  const exportedAs = exportedBy(target);
  if (value?.type === "assignment_expression")
    return assigned(node, value, path).map((each) => ({ exportedAs, ...each }));
  if (exportedAs === WHOLE_MODULE && value?.type === "object") {
    return value.namedChildren.flatMap((member) => {
      const [name, inner] = [
        fieldText(member, "key") || fieldText(member, "name"),
        member.childForFieldName("value") ?? member,
      ];
      return /^[\w$]+$/.test(name) && inner.type !== "identifier"
        ? [{ name, node: member, value: inner, exportedAs: name }]
        : [];
    });
  }
  if (exportedAs) {
    const name =
      fieldText(value, "name") || (/^(default|module\.exports)$/.test(exportedAs) ? nameFor(path) : exportedAs);
    return value?.type === "identifier" ? [] : [{ name, node, value, exportedAs }];
  }
  const [, name = target, prototype, member] = /^([\w$]+)(\.prototype)?(?:\.([\w$]+)$)?/.exec(target) ?? [];
  return [{ name, node, value, member: member ? { name: member, isStatic: !prototype } : undefined }];
}

function declaredBy(node: Node, path: string): Declared[] {
  const isExport = node.type === "export_statement";
  const inner = isExport ? (node.childForFieldName("declaration") ?? node.childForFieldName("value")) : node;
  if (
    !inner ||
    /^(import_statement|comment|identifier|interface_declaration|type_alias_declaration|function_signature)$/.test(
      inner.type,
    )
  )
    return [];
  const isDefault = isExport && node.children.some(({ type }) => type === "default");
  const named = (name: string, own: Node, value: Node | null) => ({
    name,
    node: own,
    value,
    ...(isExport && { exportedAs: isDefault ? "default" : name }),
  });
  if (/^(lexical|variable)_declaration$/.test(inner.type)) {
    return inner.namedChildren
      .filter(({ type }) => type === "variable_declarator")
      .map((each) => named(fieldText(each, "name"), each, each.childForFieldName("value")));
  }
  const first = inner.firstNamedChild;
  if (inner.type === "expression_statement" && first?.type === "assignment_expression")
    return assigned(node, first, path);
  const name = fieldText(inner, "name") || (isDefault ? nameFor(path) : /^[\w$]+/.exec(inner.text)?.[0]);
  return name ? [named(name, inner, inner)] : [];
}

function withMembers(declared: Declared): Declared[] {
  if (!CLASS.test(declared.value?.type ?? "")) return [declared];
  return (declared.value?.childForFieldName("body")?.namedChildren ?? []).flatMap((node) => {
    const name = fieldText(node, "name") || fieldText(node, "property");
    const member = { name, isStatic: node.children.some(({ type }) => type === "static") };
    return name ? [{ ...declared, node, member, value: node.childForFieldName("value") ?? node }] : [];
  });
}

export function definitionsIn(root: Node, path: string): NodeDefinition[] {
  const exported = exportsIn(root);
  const all = root.namedChildren.flatMap((node) => declaredBy(node, path)).flatMap(withMembers);
  const isConstructor = ({ name, member }: Declared) =>
    member ? member.name === "constructor" : all.some((each) => each.name === name && each.member?.isStatic === false);
  return all.map((declared) => {
    const { name, member, node, value } = declared;
    const fn = value && FUNCTION.test(value.type) ? value : undefined;
    // A private function may have the name that an anonymous export takes from its file.
    const owner = member ? all.find((each) => each.name === name && each.exportedAs) : declared;
    const exportedAs = exported.get(name) ?? owner?.exportedAs;
    const has = (word: string) => node.children.some(({ text }) => text === word);
    const isHidden = member !== undefined && (/^[#_[]/.test(member.name) || ["private", "protected", "set"].some(has));
    const imports: ImportedName[] = [
      { from: path, name: exportedAs ?? name, ...(exportedAs !== name && { as: name }) },
    ];
    const instance = (): Call => {
      const maker = all.find((each) => each.name === name && isConstructor(each))?.value;
      return { callee: `new ${name}`, imports, args: argumentsOf(maker) };
    };
    const exampleOf = (args: Argument[]): Call => {
      if (isConstructor(declared)) return instance();
      if (!member) return { callee: name, imports, args };
      const on = member.isStatic ? { code: name, imports } : instance();
      return { callee: member.name, on, args: has("get") ? undefined : args };
    };
    const isReachable = exportedAs !== undefined && !isHidden;
    return {
      name: member ? `${name}.${member.name}` : fn && isConstructor(declared) ? `${name}.constructor` : name,
      node,
      kind: !fn ? "value" : isConstructor(declared) ? "constructor" : "function",
      isPublic: isReachable,
      isReachable,
      fn,
      example: fn && isReachable ? exampleOf(argumentsOf(fn)) : undefined,
    };
  });
}
