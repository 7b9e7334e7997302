import type { Node } from "web-tree-sitter";
import type { Runner } from "../../../project/runner.js";
import { languageOf, withSyntax } from "../../../syntax/parse.js";
import { withNumbers } from "../../../syntax/source-text.js";
import { bindingsOf } from "./bindings.js";
import { type AssertionStyle, failingAssertions } from "./failing-assertions.js";

/** How a runner's tests are written. */
export interface CanaryStyle extends AssertionStyle {
  /** The function that declares a test, given all that the file calls. */
  declarer(callees: readonly string[], root: Node): string | undefined;
  /** What follows the test's name: its function, which evaluates `failing`. */
  body(failing: string): string;
  /** What must follow the last test. */
  ending?(declarer: string): string;
}

const firstTestCall: CanaryStyle["declarer"] = (callees) =>
  callees.map((callee) => /^(test|it|specify)\b(\.(test|it)$)?/.exec(callee)?.[0]).find(Boolean);

/** What the file calls the module's `test`. `member` leads to that from the module as a whole. */
export function importedAs(module: string, member = ""): CanaryStyle["declarer"] {
  return (callees, root) => {
    const names = [...bindingsOf(root, new RegExp(`^${module}$`))].flatMap(([local, name]) =>
      name === "test" ? [local] : name === "" || name === "t" ? [local + member] : [],
    );
    // It may also come through a helper of the project's.
    return names[0] ?? firstTestCall(callees, root);
  };
}

const AWAITING: CanaryStyle = {
  declarer: firstTestCall,
  // Jest would take a parameter for a callback, and wait for it.
  body: (failing) => `async (${failing.includes("context.") ? "context" : ""}) => { await ${failing}; }`,
};

/** With no `async`, which an old compiler's output cannot always run. */
export const RETURNING: CanaryStyle = { declarer: firstTestCall, body: (failing) => `() => ${failing}` };

export function canaryPlanter(style: CanaryStyle): Runner["plantCanary"] {
  return async (path, text, name) => {
    const language = languageOf(path);
    if (language !== "javascript" && language !== "typescript" && language !== "tsx") return undefined;
    return withSyntax(language, text, (root) => {
      const callees = root
        .descendantsOfType("call_expression")
        .flatMap((call) => call.childForFieldName("function") ?? []);
      const test = style.declarer(
        callees.map((callee) => callee.text),
        root,
      );
      if (!test || text.includes("import.meta.vitest")) return undefined;
      const failing = failingAssertions(root, callees, style);
      const canaries = (failing.length > 0 ? failing : ['(() => { throw new Error("$1"); })()']).map(
        (line, index) => `// @ts-ignore\n${test}("${name} ${index}", ${style.body(line)});\n`,
      );
      return `${text}\n;\n${withNumbers(canaries.join(""), name)}${style.ending?.(test) ?? ""}`;
    });
  };
}

export const plantJavaScriptCanary = canaryPlanter(AWAITING);
