import type { PackageJson } from "./package-json.js";

/** Whether the test script, or one that it names, holds this text. With no test script, `otherwise` decides. */
export function testsMention({ scripts }: PackageJson, text: RegExp, otherwise: boolean): boolean {
  const reached = new Set(
    Object.keys(scripts).filter((name) => /^(pre|post)?(test|test:unit|test:ci|unit)$/.test(name)),
  );
  for (const name of reached) {
    const words = (scripts[name] ?? "").split(/[\s"'&;]+/);
    const isNamed = (other: string) =>
      words.some((word) => word === other || (/:\*+$/.test(word) && other.startsWith(word.replace(/\*+$/, ""))));
    for (const other of Object.keys(scripts).filter(isNamed)) reached.add(other);
  }
  return reached.size === 0 ? otherwise : [...reached].some((name) => text.test(scripts[name] ?? ""));
}
