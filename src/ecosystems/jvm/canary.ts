import { unique } from "../../core/collections.js";
import { escapeRegExp } from "../../core/text.js";
import { byName } from "../../syntax/terms.js";
import { stemOf } from "./test-classes.js";

/** With these arguments, each fails. `TRUE` is true in a way that no compiler sees through. */
const FAILING = byName({
  "assertEquals assertSame": '("a", String.valueOf(TRUE))',
  assertNotEquals: '("true", String.valueOf(TRUE))',
  assertTrue: "(!TRUE)",
  assertFalse: "(TRUE)",
  assertNull: "(String.valueOf(TRUE))",
  assertNotNull: '(System.getProperty("no such property"))',
  assertArrayEquals: "(INTS(1), INTS(2))",
});
const CALL = /(?<![\w.])((?:\w+\.)*)(assert\w+)\(/g;

function inLanguage(code: string, isKotlin: boolean): string {
  return code
    .replace("String.valueOf(TRUE)", isKotlin ? "TRUE.toString()" : "$&")
    .replace(/INTS\((\d)\)/g, isKotlin ? "intArrayOf($1)" : "new int[] {$1}")
    .replace("TRUE", '"a".startsWith("a")');
}

/** One failing call for each assertion that the file imports and uses. */
function failingCalls(text: string): string[] {
  const code = text.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, "");
  const isOwn = (name: string) => new RegExp(`\\b(void|fun) ${name}\\(`).test(code);
  const calls = [...code.matchAll(CALL)].flatMap(([, owner = "", name = ""]) => {
    if (isOwn(name) || !/^((\w+\.)*(Assert|Assertions|Truth|MatcherAssert)\.)?$/.test(owner)) return [];
    const isFluent = name === "assertThat" && /assertj|truth|assertk/.test(code) && !code.includes("hamcrest");
    const args = isFluent ? '(String.valueOf(TRUE)).isEqualTo("a")' : FAILING.get(name);
    return args ? [owner + name + args] : [];
  });
  return unique(calls);
}

/** The canaries come first in the class, where no annotation of another test can reach them. */
export async function plantJvmCanary(path: string, text: string, name: string): Promise<string | undefined> {
  const isKotlin = path.endsWith(".kt");
  if (!isKotlin && !path.endsWith(".java")) return undefined;
  const opening = (className: string) =>
    new RegExp(`^[ \\t]*(?:@?\\w+ )*class ${className}\\b[^{]*\\{`, "m").exec(text);
  const start = opening(escapeRegExp(stemOf(path))) ?? opening("\\w+");
  const library = /\borg\.junit\.jupiter\.api(?=\.)|\borg\.testng\.annotations(?=\.)|\bkotlin\.test(?=\.(Test\b|\*))/;
  const annotations =
    library.exec(text)?.[0] ?? (text.includes("org.junit.jupiter") ? "org.junit.jupiter.api" : undefined);
  const isOld = !annotations && text.includes("junit.framework") && !/@Test\b/.test(text);
  if (!start || !(annotations || isOld || text.includes("org.junit"))) return undefined;
  const mark = isOld ? "" : `@${annotations ?? "org.junit"}.Test `;
  const thrown = `if (TRUE) throw ${isKotlin ? "" : "new "}AssertionError("This must fail.")`;
  const calls = failingCalls(text);
  const methods = (calls.length > 0 ? calls : [thrown]).map((call, index) => {
    const head = isKotlin ? `${mark}fun` : `${mark}@SuppressWarnings("all") public void`;
    return ` ${head} test${name}${index}() { ${inLanguage(call, isKotlin)}; };`;
  });
  const end = start.index + start[0].length;
  const added = methods.map((method) => (isKotlin ? method : method.slice(0, -1)));
  return text.slice(0, end) + added.join("") + text.slice(end);
}
