import { unique } from "../../../core/collections.js";
import { sha256 } from "../../../core/hash.js";
import { fieldText, withSyntax } from "../../../syntax/parse.js";
import { tableOf, tokensOf, withNumbers } from "../../../syntax/source-text.js";

const DECLARATION = /^func ((?:Test|Fuzz|Example)(?:[^\p{Ll}(\s][\p{L}\p{N}_]*)?)\(/gmu;
/** Arguments with which testify's assertions must fail. */
const TESTIFY = tableOf([
  ["Equal EqualValues Exactly ElementsMatch", "[]int{$1}, []int{$2}"],
  ["NotEqual Greater Less", "$1, $1"],
  ["True", "false"],
  ["False", "true"],
  ["Nil Empty Zero", "$1"],
  ["NotNil NotEmpty Error", "nil"],
  ["Len Contains", "[]int{$1}, $2"],
  ["Panics", "func() {}"],
]);

/** The tests that a file declares. Events name only their package. */
export function declaredTests(text: string): string[] {
  const code = text.replace(/\/\/.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|`[^`]*`|\/\*[\s\S]*?\*\//g, "");
  const runsExamples = /(\/\/|\/\*)\s*(unordered )?output:/i.test(text);
  return [...code.matchAll(DECLARATION)]
    .map(([, name = ""]) => name)
    .filter((name) => runsExamples || !name.startsWith("Example"));
}

/** Build tags, or a name such as a_windows_test.go, may keep a file from being compiled here. */
export function isConditional(path: string, text: string): boolean {
  const platform =
    /_(aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)(_test)?\.go$/;
  return /^\/\/(go:build| \+build) /m.test(text) || platform.test(path) || /(^|\/)[_.][^/]*$/.test(path);
}

export async function goConfiguration(path: string, text: string): Promise<string> {
  if (/(^|\/)go\.(mod|work)$/.test(path))
    return (text.match(/^(use|ignore|godebug)\s*(\([^)]*\)|.*)/gm) ?? []).join("\n");
  if (/^vendor\/.*\/(testify|gomega|go-cmp|gotest\.tools)\//.test(path)) return text;
  if (!path.endsWith("_test.go") || !text.includes("TestMain")) return "";
  return withSyntax("go", text, (root) =>
    root.namedChildren
      .filter((node) => node.type === "function_declaration" && fieldText(node, "name") === "TestMain")
      .map((node) => tokensOf(node))
      .join("\n"),
  );
}

export async function plantGoCanary(path: string, text: string, name: string): Promise<string | undefined> {
  if (!path.endsWith("_test.go")) return undefined;
  // The files of a package share one set of names.
  const own = `${name}_${sha256(path).slice(0, 8)}`;
  return withSyntax("go", text, (root) => {
    const imports = root.descendantsOfType("import_spec").map((spec) => {
      const from = fieldText(spec, "path").slice(1, -1);
      return { from, as: fieldText(spec, "name") || (from.split("/").at(-1) ?? "") };
    });
    const testing = imports.find(({ from }) => from === "testing")?.as;
    if (!testing || testing === "_") return text + withNumbers(`\nfunc Example_${own}() {\n\t// Output: $1\n}\n`, name);
    const failing = unique(
      root.descendantsOfType("call_expression").map((call) => fieldText(call, "function")),
    ).flatMap((callee) => {
      const [receiver, method = "", more] = callee.split(".");
      if (more !== undefined) return [];
      if (receiver === "t" && /^(Error|Fatal)f?$/.test(method)) return [`${callee}("$1")`];
      const isTestify = imports.some(({ from, as }) => as === receiver && /\/testify\/(assert|require)$/.test(from));
      return isTestify && TESTIFY.has(method) ? [`${callee}(t, ${TESTIFY.get(method)})`] : [];
    });
    const type = testing === "." ? "T" : `${testing}.T`;
    const canaries = (failing.length > 0 ? failing : ["t.Fail()"]).map(
      (line, index) => `\nfunc Test_${own}_${index}(t *${type}) {\n\t${line}\n}\n`,
    );
    return `${text}\n${withNumbers(canaries.join(""), name)}`;
  });
}
