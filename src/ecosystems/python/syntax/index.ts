import { posix } from "node:path";
import { commonKinds, commonQueries } from "../../../syntax/common-queries.js";
import { enclosing } from "../../../syntax/nodes.js";
import { fieldText } from "../../../syntax/parse.js";
import type { SyntaxQueries } from "../../../syntax/queries.js";
import { runner } from "./runner-access.js";
import { translate } from "./translate.js";

export const pythonSyntax: SyntaxQueries = {
  ...commonQueries,
  grammars: ["python"],
  kinds: {
    ...commonKinds,
    strings: ["string"],
    numbers: ["integer", "float"],
    calls: ["call"],
    functions: ["function_definition", "lambda"],
    assignments: ["assignment"],
    operations: ["binary_operator", "concatenated_string"],
    comparisons: ["comparison_operator"],
    branches: ["if_statement", "elif_clause", "conditional_expression"],
    cases: ["case_clause"],
    entries: ["pair"],
  },
  isDocstring: (node) => node.type === "string" && node.parent?.type === "expression_statement",
  commentMarks: /^\s*(#+|\*+|r?"""|r?''')|("""|''')\s*$/g,
  partsOf: (branch) =>
    branch.type === "conditional_expression"
      ? { condition: branch.namedChild(1), consequence: branch.namedChild(0) }
      : commonQueries.partsOf(branch),
  constructors: ["list", "tuple", "dict", "set"],
  raisesError: /^raise|\b\w*Error\(/,
  equality: {
    operators: ["==", "in", "is"],
    equal: /^(__eq__|eq|Equals?|equals|isEqual)$/,
    unequal: /^(__ne__|ne)$/,
    alwaysTrue:
      /^(True|1|not False|(\w+) == \2|(\w+) is \3)$|(^| )or True$|^True or |^isinstance\(\w+, (list|tuple|dict|str|int|float|set|object)\)$/,
    alwaysFalse: /^(False|0)$|(^| )and False$/,
    // All values of a type with no fields are equal, and its method says so after checking the other's type.
    defers(method, result) {
      const owner = fieldText(enclosing(method, ["class_definition"]), "name");
      const checksOwnType = [`, ${owner})`, "type(self)", "self.__class__"].some((text) => method.text.includes(text));
      return result === "NotImplemented" && !checksOwnType;
    },
  },
  runner,
  chance:
    /random|\brand\b|uuid|\bsecrets\.|\b(time|perf_counter|monotonic|process_time|thread_time|clock_gettime)(_ns)?\(|\btimeit\b|\.(utcnow|now|today)\(|getpid|\.pid\b/gi,
  tests: {
    areInline: false,
    folderModule: "__init__",
    isSharedWith: (path, user) =>
      posix.basename(path) === "conftest.py" && user.startsWith(path.replace(/conftest\.py$/, "")),
    snapshotLabels: /^# name: .*$/gm,
    translate,
  },
};
