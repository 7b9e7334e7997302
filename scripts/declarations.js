// Writes the library's .d.ts files, and those that they import. Only packing needs them, and TypeScript is slow to load.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";

const modules = new Set(["index"]);
for (const name of modules) {
  const fileName = `src/${name}.ts`;
  const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(fileName, "utf8"), { fileName });
  for (const { messageText } of diagnostics)
    throw new Error(`${fileName}: ${ts.flattenDiagnosticMessageText(messageText)}`);
  mkdirSync(dirname(`dist/${name}`), { recursive: true });
  writeFileSync(`dist/${name}.d.ts`, outputText);
  for (const { fileName: imported } of ts.preProcessFile(outputText).importedFiles) {
    if (!imported.startsWith(".")) throw new Error(`${fileName} makes the library's types depend on ${imported}.`);
    modules.add(join(dirname(name), imported).replace(/\.js$/, ""));
  }
}
