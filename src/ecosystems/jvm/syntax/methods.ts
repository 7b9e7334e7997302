// What its annotations make of a method, in Java and in Kotlin.
import * as t from "../../../syntax/terms.js";
import { meaningOf, typeOf } from "./assertions.js";

export interface Annotation {
  name: string;
  /** Those with a name are `named` terms. */
  args: t.Term[];
}

const TEST = /^(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory|Property)$/;
const HOOK = /^(Before|After)(Each|All|Class|Method|Test)?$/;

/** The rows that an annotation feeds a test. */
function rowsOf({ name, args }: Annotation): t.Term[] {
  const values = args.map((each) => (each.op === "named" ? t.arg(each, 0) : each));
  const rows = values.flatMap((each) => {
    if (each.op === "sequence") return each.args;
    return each.op === "text"
      ? each.value.split("\n").flatMap((line) => (line.trim() ? [t.text(line.trim())] : []))
      : [each];
  });
  if (name === "MethodSource") return rows.map((each) => t.other("spread", t.invoke(t.name(each.value))));
  return rows.length > 0 ? rows : [t.text(name)];
}

export function methodOf(name: string, annotations: readonly Annotation[], parameters: t.Term[], body: t.Term): t.Term {
  const test = annotations.find((each) => TEST.test(each.name));
  const isOldStyle = (start: RegExp) =>
    annotations.every((each) => each.name === "Override") && parameters.length === 0 && start.test(name);
  if (annotations.some((each) => HOOK.test(each.name)) || isOldStyle(/^(setUp|tearDown)$/))
    return t.term("register", [t.closure([], body)], t.HOOK);
  if (annotations.some((each) => /^(Parameters|DataProvider)$/.test(each.name)))
    return t.term("register", [t.closure([], t.rowsOf(t.invoke(t.closure([], body))))], t.HOOK);
  if (!test && !isOldStyle(/^test/)) return t.term("define", [t.closure(parameters, body)], name);
  const expected = test?.args.find((each) => each.op === "named" && each.value.startsWith("expected"));
  const code = expected ? t.throwing(t.closure([], body), [t.instance(t.ERROR, typeOf(t.arg(expected, 0)))]) : body;
  const rows = annotations
    .filter((each) => each.name.endsWith("Source"))
    .flatMap((each) =>
      rowsOf(each.name === "MethodSource" && each.args.length === 0 ? { ...each, args: [t.text(name)] } : each),
    );
  const isOff = annotations.some((each) => /^(Disabled|Ignore)$/.test(each.name));
  const row = t.name("(row)");
  const columns = parameters.map((each, index) =>
    t.bind(each, parameters.length > 1 ? t.term("element", [row, t.number(index)]) : row),
  );
  const run = rows.length > 0 ? t.term("repeat", [row, t.sequence(rows), t.steps(...columns, code)]) : code;
  return t.term("test", [t.text(name), t.closure([], run)], isOff ? "skipped" : "");
}

export function withMeanings(code: t.Term, text: string): t.Term {
  const hasMessageFirst = /\b(org\.junit\.Assert|junit\.framework)\b|org\.junit\.\*/.test(text);
  const own = t.definedIn(code);
  const isOwn = (each: t.Term) => each.op === "invoke" && own.has(t.dottedName(t.arg(each, 0)));
  return t.rewritten(code, (each) => (isOwn(each) ? undefined : meaningOf(each, hasMessageFirst)));
}
