import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";
import { packagePath } from "../src/core/package.js";

/** The lines of each `using` that is in a `try` that is in a loop, all within one function. */
function usingsRetried(code) {
  const file = ts.createSourceFile("code.ts", code, ts.ScriptTarget.Latest);
  const lines = [];
  const visit = (node, inLoop, inTry) => {
    if (inTry && ts.isVariableDeclarationList(node) && node.flags & ts.NodeFlags.Using) {
      lines.push(file.getLineAndCharacterOfPosition(node.getStart(file)).line + 1);
    }
    const goesOn = !ts.isFunctionLike(node);
    const loops = goesOn && (inLoop || ts.isIterationStatement(node, false));
    const retries = goesOn && (inTry || (inLoop && ts.isTryStatement(node) && node.catchClause !== undefined));
    ts.forEachChild(node, (child) => void visit(child, loops, retries));
  };
  visit(file, false, false);
  return lines;
}

// esbuild keeps such a block's error in a `var`, so once it has thrown, it throws again on every later turn.
test("no `using` is inside a `try` inside a loop, which the build would get wrong", () => {
  expect(usingsRetried("for (;;) try {\n await using a = b(); } catch {}")).toEqual([2]);
  const names = readdirSync(packagePath("src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const found = names.flatMap((name) => {
    const code = readFileSync(packagePath(`src/${name}`), "utf8");
    return code.includes("using ") ? usingsRetried(code).map((line) => `${name}:${line}`) : [];
  });
  expect(found).toEqual([]);
});
