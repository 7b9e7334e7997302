import type { Node } from "web-tree-sitter";
import { unique } from "../../../core/collections.js";
import { fieldText, withSyntax } from "../../../syntax/parse.js";
import { edited, insertion, type Splice, tableOf, withNumbers } from "../../../syntax/source-text.js";

/** Statements that must fail, by the assertion that `@` stands for. */
const FAILING = tableOf([
  [
    "assertEqual assertEquals assertListEqual assertSequenceEqual assertCountEqual assert_equal assert_array_equal",
    "@([$1], [$2])",
  ],
  ["assertNotEqual assertNotAlmostEqual assertGreater assertLess", "@($1, $1)"],
  ["assertAlmostEqual assertGreaterEqual assert_allclose assert_almost_equal", "@($1, $2)"],
  ["assertLessEqual", "@($2, $1)"],
  ["assertIs", "@(True, False)"],
  ["assertIsNot", "@(None, None)"],
  ["assertTrue assertIsNotNone", "@(None)"],
  ["assertFalse assertIsNone", "@($1)"],
  ["assertIn", "@($1, [$2])"],
  ["assertNotIn", "@($1, [$1])"],
  ["assertIsInstance", "@($1, str)"],
  ["assertNotIsInstance", "@($1, int)"],
  ["assertDictEqual", "@({$1: $1}, {$1: $2})"],
  ["assertSetEqual", "@({$1}, {$2})"],
  ["assertTupleEqual", "@(($1,), ($2,))"],
  ["assertMultiLineEqual assertRegex", "@('$1', '$2')"],
  ["assertNotRegex", "@('$1', '$1')"],
  ["assertRaises raises", "with @(ValueError): pass"],
  ["assertRaisesRegex", "with @(ValueError, '$1'): raise ValueError('$2')"],
  ["assertWarns warns", "with @(UserWarning): pass"],
  ["assertLogs", "with @('$1'): pass"],
  ["approx", "assert $1 == @($2)"],
  ["fail", "@('$1')"],
]);
const LIBRARIES = /^(pytest|(np|numpy)\.testing)$/;

/** One failing statement for each assertion that is called below `scope` on a receiver that `isOwn` accepts. */
function failingIn(scope: Node, isOwn: (receiver: string, name: string) => boolean): string[] {
  return unique(scope.descendantsOfType("call").map((call) => fieldText(call, "function"))).flatMap((callee) => {
    const [, receiver = "", name = ""] = /^(?:([\w.]+)\.)?(\w+)$/.exec(callee) ?? [];
    const template = isOwn(receiver, name) && FAILING.get(name);
    return template ? [template.replace("@", callee)] : [];
  });
}

/** A class gets its own, since its `setUp` or its bases may be what disarms the assertions. */
function classCanaries(root: Node, text: string, name: string, always: string[] = []): Splice[] {
  return root.descendantsOfType("class_definition").flatMap((owner) => {
    const body = owner.childForFieldName("body");
    const failing = [...always, ...failingIn(owner, (receiver) => receiver === "self")];
    const isTestCase = /Test|Case/.test(fieldText(owner, "superclasses")) || /\bself\.assert/.test(owner.text);
    if (!body || !isTestCase || owner.startPosition.column > 0 || body.startPosition.row === owner.startPosition.row)
      return [];
    const indent = text.slice(body.startIndex - body.startPosition.column, body.startIndex);
    const methods = failing.map(
      (line, index) => `\n${indent}def test_${name}_${index}(self):\n${indent.repeat(2)}${line}\n`,
    );
    return [insertion(body.endIndex, `\n${withNumbers(methods.join(""), name)}`)];
  });
}

/** unittest collects only the methods of classes. */
export async function plantUnittestCanary(path: string, text: string, name: string): Promise<string | undefined> {
  if (!path.endsWith(".py")) return undefined;
  return withSyntax("python", text, (root) => edited(text, classCanaries(root, text, name, ["assert [$1] == [$2]"])));
}

export async function plantPythonCanary(path: string, text: string, name: string): Promise<string | undefined> {
  if (!path.endsWith(".py")) return undefined;
  return withSyntax("python", text, (root) => {
    const imported = root
      .descendantsOfType("import_from_statement")
      .filter((statement) => LIBRARIES.test(fieldText(statement, "module_name")))
      .flatMap((statement) => statement.childrenForFieldName("name").map((each) => each.text));
    const failing = failingIn(root, (receiver, callee) =>
      receiver ? LIBRARIES.test(receiver) : imported.includes(callee),
    );
    // `__test__` has pytest collect a function whatever the project's `python_functions` says.
    const functions = ["assert [$1] == [$2]", ...failing].map(
      (line, index) => `\n\ndef test_${name}_${index}():\n    ${line}\n\n\ntest_${name}_${index}.__test__ = True\n`,
    );
    const doctest = text.includes(">>>") ? `\n\ndef ${name}():\n    """\n    >>> $1\n    $2\n    """\n` : "";
    return `${edited(text, classCanaries(root, text, name))}\n${withNumbers(functions.join("") + doctest, name)}`;
  });
}
