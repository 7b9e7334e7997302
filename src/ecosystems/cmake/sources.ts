// Which files are tests, and which tests they declare.
export const SOURCE = /\.(c|cc|cpp|cxx)$/;
export const SOURCE_OR_HEADER = /\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inl|ipp)$/;
const TEST_PATH =
  /(^|\/)(unit[-_]?)?[tT]ests?\/|(^|[/._-])(unit)?(tests?|spec)\.\w+$|(^|\/)test[_-][^/]*$|[a-z]Tests?\.\w+$/;
const BY_NAMES = /^[ \t]*(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)/gm;
const BY_TITLE = /^[ \t]*(?:CATCH_|DOCTEST_|TEMPLATE_\w*?)?(TEST_CASE\w*|SCENARIO)\s*\([^"{]*"((?:\\.|[^"\\])*)"/gm;
const BY_FUNCTION = /^[ \t]*(?:static )?void\s+(\w+)\s*\(\s*(?:void)?\s*\)\s*\{/gm;

export const isTestSource = (path: string) => SOURCE.test(path) && TEST_PATH.test(path);

/** GoogleTest's are `Suite.Name`. */
export const namedTestsIn = (text: string) => [...text.matchAll(BY_NAMES)].map(([, suite, name]) => `${suite}.${name}`);

export const titleOf = (macro: string, title: string) => (macro === "SCENARIO" ? `Scenario: ${title}` : title);

export const titledTestsIn = (text: string) =>
  [...text.matchAll(BY_TITLE)].map(([, macro = "", title = ""]) => titleOf(macro, title.replace(/\\(.)/g, "$1")));

export const testFunctionsIn = (text: string) =>
  text.includes("TEST_") ? [...text.matchAll(BY_FUNCTION)].map(([, name = ""]) => name) : [];

/** The code of tests that lie among the source, where they cannot be frozen apart from it. */
export function inlineTestsIn(path: string, text: string): string {
  if (!SOURCE_OR_HEADER.test(path) || TEST_PATH.test(path)) return "";
  const starts = [...text.matchAll(BY_NAMES), ...text.matchAll(BY_TITLE)];
  return starts
    .map(({ index, 0: head }) => {
      const end = text.indexOf(`\n${/^[ \t]*/.exec(head)?.[0]}}`, index);
      return text.slice(index, end < 0 ? undefined : end);
    })
    .join("\n");
}
