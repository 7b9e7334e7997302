// Which syntax nodes define something, language by language.

import type { Node } from "web-tree-sitter";
import type { LanguageName } from "./parse.js";
import { fieldText } from "./parse.js";

export interface Definition {
  /** A `scope` only lends its name to what is inside it, as Rust's `impl` does. */
  form: "class" | "function" | "scope";
  name: string;
  /** The type that a function belongs to, where it is written outside that type. */
  owner?: string;
  /** The node that may say `async`, if it is not the defining one. */
  value?: Node;
}

type Reader = (node: Node) => Definition | undefined;

/** `*Stack[T]` and `&'a path::Stack<T>` both give `Stack`. */
const typeName = (text = "") => /(\w+)\W*$/.exec(text.slice(0, 200).replace(/(?<=\w)[<[].*/s, ""))?.[1];

function named(form: Definition["form"], ...types: string[]): Record<string, Reader> {
  const read: Reader = (node) => {
    const name = fieldText(node, "name");
    return name ? { form, name } : undefined;
  };
  return Object.fromEntries(types.map((type) => [type, read]));
}

const VALUE_FORMS: Record<string, Definition["form"]> = {
  arrow_function: "function",
  function_expression: "function",
  generator_function: "function",
  class: "class",
};

/** A JavaScript function or class that takes its name from where it is put. */
function assigned(nameField: string, valueField = "value"): Reader {
  return (node) => {
    const value = node.childForFieldName(valueField);
    const form = value && VALUE_FORMS[value.type];
    if (!form) return undefined;
    const target = fieldText(node, nameField).replace(/^(module\.)?exports\b\.?|^this\.|\.prototype\b|["']/g, "");
    const [name, owner] = (target || fieldText(value, "name") || "default").split(".").reverse();
    return name ? { form, name, owner, value } : undefined;
  };
}

const JAVASCRIPT: Record<string, Reader> = {
  ...named("class", "class_declaration"),
  ...named("function", "function_declaration", "generator_function_declaration", "method_definition"),
  variable_declarator: assigned("name"),
  assignment_expression: assigned("left", "right"),
  pair: assigned("key"),
  export_statement: assigned("name"),
};

const TYPESCRIPT: Record<string, Reader> = {
  ...JAVASCRIPT,
  ...named(
    "class",
    "abstract_class_declaration",
    "interface_declaration",
    "enum_declaration",
    "type_alias_declaration",
  ),
  public_field_definition: assigned("name"),
};

/** C nests a function's name inside its pointer, reference and parameter declarators. */
const cFunction: Reader = (node) => {
  const declarator = node.childForFieldName("declarator")?.descendantsOfType("function_declarator")[0];
  const [name, owner] = fieldText(declarator, "declarator").split("::").reverse();
  return name ? { form: "function", name, owner: typeName(owner) } : undefined;
};

/** Without a body, `struct x` only uses the type. */
const cType: Reader = (node) => {
  const name = fieldText(node, "name");
  return name && node.childForFieldName("body") ? { form: "class", name } : undefined;
};

const C: Record<string, Reader> = {
  function_definition: cFunction,
  struct_specifier: cType,
  union_specifier: cType,
  enum_specifier: cType,
  type_definition(node) {
    const [type, name] = [node.childForFieldName("type"), typeName(fieldText(node, "declarator"))];
    const isAnonymous = type?.childForFieldName("body") && !type.childForFieldName("name");
    return name && isAnonymous ? { form: "class", name } : undefined;
  },
};

const DECLARED_TYPES = ["class_declaration", "interface_declaration", "enum_declaration"];

export const DEFINITIONS: Record<LanguageName, Record<string, Reader>> = {
  python: { ...named("class", "class_definition"), ...named("function", "function_definition") },
  javascript: { ...JAVASCRIPT, field_definition: assigned("property") },
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  go: {
    ...named("class", "type_spec"),
    ...named("function", "function_declaration"),
    method_declaration: (node) => ({
      form: "function",
      name: fieldText(node, "name"),
      owner: typeName(fieldText(node, "receiver")),
    }),
  },
  rust: {
    ...named("class", "struct_item", "enum_item", "union_item", "trait_item", "type_item"),
    ...named("function", "function_item", "macro_definition"),
    impl_item: (node) => ({ form: "scope", name: typeName(fieldText(node, "type")) ?? "impl" }),
  },
  java: {
    ...named("class", ...DECLARED_TYPES, "record_declaration", "annotation_type_declaration"),
    ...named("function", "method_declaration", "constructor_declaration"),
  },
  kotlin: {
    ...named("class", "class_declaration", "object_declaration"),
    ...named("function", "function_declaration"),
  },
  c: C,
  cpp: { ...C, class_specifier: cType },
  c_sharp: {
    ...named("class", ...DECLARED_TYPES, "struct_declaration", "record_declaration"),
    ...named("function", "method_declaration", "constructor_declaration", "local_function_statement"),
  },
  ruby: { ...named("class", "class", "module"), ...named("function", "method", "singleton_method") },
  php: {
    ...named("class", ...DECLARED_TYPES, "trait_declaration"),
    ...named("function", "function_definition", "method_declaration"),
  },
};
