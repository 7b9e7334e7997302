// The calls that declare tests, and the built-ins that tests use to run over a table.
import * as t from "../../../syntax/terms.js";

const DECLARES =
  /^(\w+\.)?[xf]?(?<kind>test|it|specify|describe|suite|context)(\.(only|skip|concurrent|sequential|serial|todo|failing|fails|each|for|skipIf|runIf|describe))*$/;

function withoutCalls(callee: t.Term): string {
  if (callee.op === "invoke") return withoutCalls(t.arg(callee, 0));
  return callee.op === "member" ? `${withoutCalls(t.arg(callee, 0))}.${callee.value}` : t.dottedName(callee);
}

function testOf(call: t.Term): t.Term | undefined {
  const [callee = t.NULL, title, ...rest] = call.args;
  const path = withoutCalls(callee);
  const kind = DECLARES.exec(path)?.groups?.kind;
  const code = rest.find(({ op }) => op === "closure") ?? rest.findLast(({ op }) => op === "name" || op === "invoke");
  if (!kind || !title || !code) return undefined;
  const op = /describe|suite|context/.test(path) ? "group" : "test";
  const table = callee.op === "invoke" && /^(each|for)$/.exec(t.arg(callee, 0).value)?.[0];
  const options = rest.flatMap((each) => (each.op === "record" ? each.args : []));
  const isOff =
    /\.(skip|todo)$/.test(path) ||
    options.some((entry) => /^(skip|todo)$/.test(t.arg(entry, 0).value) && t.arg(entry, 1) !== t.FALSE);
  if (!table) return t.term(op, [title, code], isOff ? "skipped" : "");
  // `each` spreads a row that is an array over the parameters, and puts its values into the title.
  const row = t.name("(row)");
  const body = t.closure([], t.term("awaited", [t.invoke(code, table === "each" ? t.other("spread row", row) : row)]));
  const words = title.op === "text" ? title.value.split(/%[a-z#$]|\$[\w.]+/) : [""];
  const pattern =
    title.op === "text" ? t.other("join", ...words.flatMap((word) => [t.name("?"), t.text(word)]).slice(1)) : title;
  const rows = callee.args.length === 2 ? t.arg(callee, 1) : t.sequence(rowsOfTemplate(callee.args.slice(1)));
  return t.term("repeat", [row, rows, { ...t.term(op, [pattern, body]), at: call.at }]);
}

/** The rows of a table in a tagged template, whose first line names the columns. */
function rowsOfTemplate(parts: readonly t.Term[]): t.Term[] {
  const columns = parts[0]?.value.match(/\w+/g) ?? [];
  const cells = parts.filter(({ op, value }) => op !== "text" || !/^[\s|]*$/.test(value)).slice(1);
  return Array.from({ length: columns.length && Math.ceil(cells.length / columns.length) }, (_, row) =>
    t.term(
      "record",
      columns.map((column, index) => t.term("entry", [t.text(column), cells[row * columns.length + index] ?? t.NULL])),
    ),
  );
}

/** Other files know what is exported by its name. A table that has none is compared by itself. */
export function exported(target: string, value: t.Term): t.Term | undefined {
  const found = /^(?:module\.)?exports(?:\.(\w+))?$/.exec(target);
  if (!found) return undefined;
  if (found[1]) return t.bind(t.name(found[1]), value);
  if (value.op !== "record") return value.op === "sequence" ? t.rowsOf(value) : undefined;
  return t.steps(
    ...value.args
      .filter(({ op }) => op === "entry")
      .map((entry) => t.bind(t.name(t.arg(entry, 0).value), t.arg(entry, 1))),
  );
}

export function declarationOf(each: t.Term): t.Term | undefined {
  if (each.op === "bind") return exported(t.dottedName(t.arg(each, 0)), t.arg(each, 1));
  if (each.op !== "invoke") return undefined;
  const [callee = t.NULL, first = t.NULL] = each.args;
  const [path, owner] = [t.dottedName(callee), t.arg(callee, 0)];
  if (callee.op === "member" && /^(forEach|map)$/.test(callee.value)) {
    const [index, item] = [t.name("(index)"), t.name("(item)")];
    return t.term("repeat", [t.sequence([index, item]), t.view("entries", owner), t.invoke(first, item, index)]);
  }
  if (callee.op === "member" && callee.value === "toString" && each.args.length === 1) return t.other("join", owner);
  if (callee.op === "member" && callee.value === "catch" && first.op === "closure")
    return t.term("attempt", [owner, t.arg(first, 1)]);
  if (/^(\w+\.)?(before|after)(Each|All)?$/.test(path) && first.op === "closure")
    return t.term("register", [first], t.HOOK);
  if (/^(t|ctx|this)\.skip$/.test(path) && each.args.length <= 2) return t.exit("skip");
  if (path === "Object.entries") return t.view("entries", first);
  if (/^(Object\.(keys|values)|Boolean|Array\.isArray|Math\.\w+)$/.test(path))
    return t.view(path, ...each.args.slice(1));
  if (callee.op === "member" && callee.value === "includes") return t.contains(owner, first);
  return testOf(each);
}
