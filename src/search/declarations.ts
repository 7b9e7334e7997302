// Tells from one line alone whether it declares a name. It errs more than a parser, and is many times quicker.
import type { LanguageName } from "../syntax/parse.js";

const MODIFIERS = String.raw`(?:(?:export|default|pub(?:\([\w ]+\))?|public|private|protected|internal|static|final|abstract|async|unsafe|const|extern(?: "C")?|declare|sealed|override|open|data|inline|suspend|typedef|partial|template ?<[^()]*>) )*`;
const KEYWORD = String.raw`(?:def|class|function\*?|func|fn|fun|struct|enum|trait|interface|type|union|record|module|object|macro_rules!)`;
const AFTER_NAME = String.raw`(?=[?!]?\s*(?:[(<:{=;[]|$)| (?:extends|implements|struct|interface|func|where)\b)`;
const NO_STATEMENT = String.raw`(?!(?:if|else|for|foreach|while|switch|case|catch|try|do|with|using|lock|synchronized|return|throw|new|await|yield|function)\b)`;

/** `def name(`, `pub struct Name {`, `func (r *Receiver) Name(`. */
const BY_KEYWORD = new RegExp(
  String.raw`^\s*${MODIFIERS}${KEYWORD} (?:\([^()]*\) |self\.)?([\w\u00c0-\ud7ff]+)${AFTER_NAME}`,
);
/** `NAME = 1` and `export const name`, outside every block. A private variable or a required name is seldom what is sought. */
const VARIABLE =
  /^(?=\w)(?!.*\brequire\()(?:(?:(?:export|pub) (?:const|let|var|static)|type|(?:const|let|var|static)(?= [A-Z])) (\w+)|(_*[A-Z]\w*)(?:: [^=]+)? =(?!=))/;
/** `a.name = function`, `name: (x) =>`, `const name = async () =>`. */
const ASSIGNED_FUNCTION =
  /^\s*(?:(?:const|let|var|static) )?(?:[\w$]+\.)*\$?(\w+) ?[:=] (?:async )?(?:function\b|(?:\([^()]*\)|\w+) =>)/;
/** `async name(x) {`. */
const METHOD = new RegExp(
  String.raw`^\s+${MODIFIERS}(?:[gs]et )?[*#$]?${NO_STATEMENT}(\w+) ?(?:<[^()]*>)?\([^()]*\)(?:: [^;]*)? \{`,
);
/** `private name(`, whose parameters follow on other lines. */
const LONG_METHOD = /^\s+(?:(?:public|private|protected|static|async) )+[#$]?(\w+)(?:<[^()]*>)?\($/;
/** `static List<T> name(` and `EXPORT(int) name(`, which no semicolon ends. */
const AFTER_TYPE = new RegExp(
  String.raw`^\s*${NO_STATEMENT}(?:[A-Z_]+\([\w *]+\) |\w[\w<>[\],.?*&: ]*(?:[\w>\]] [*&]*|[*&] |\w::))(\w+)\([^;]*(?:$|\{)`,
);

const PLAIN = [BY_KEYWORD, VARIABLE];
const SCRIPT = [...PLAIN, ASSIGNED_FUNCTION, METHOD, LONG_METHOD];
const TYPE_FIRST = [BY_KEYWORD, AFTER_TYPE];

const FORMS: Record<LanguageName, readonly RegExp[]> = {
  python: [/^\s*(?:async )?(?:def|class) ([^\s(:[]+) ?[(:[]/, VARIABLE],
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
  go: PLAIN,
  rust: PLAIN,
  kotlin: PLAIN,
  ruby: PLAIN,
  php: PLAIN,
  java: TYPE_FIRST,
  c: TYPE_FIRST,
  cpp: TYPE_FIRST,
  c_sharp: TYPE_FIRST,
};

/** Bounds what backtracking can cost. */
const MAX_LINE_LENGTH = 200;

export function nameDeclaredIn(line: string, language: LanguageName): string | undefined {
  const start = line.slice(0, MAX_LINE_LENGTH).trimEnd();
  for (const form of FORMS[language]) {
    const found = form.exec(start);
    if (found) return found[1] ?? found[2];
  }
  return undefined;
}
