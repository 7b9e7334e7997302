// What a command that is no known runner is doing in a test script. In doubt, it is run.
import type { Ecosystem, Purpose } from "./ecosystem.js";
import { type Call, summaryOf } from "./shell/calls.js";

const named = (words: string) => new RegExp(`(^|[:_-])(pre|post)?(${words})($|[:_-])`);
const LINT_SCRIPT = named("lint\\w*|fmt|prettier");
const CHECK_SCRIPT = named("format|style|types?|typings|typecheck|check-?types");
const NAMES_TESTS = /^(\S+ (-\S+ )*)?\S*(test|spec|e2e|integration|smoke)/;

export function purposeOf(ecosystems: readonly Ecosystem[], { words, scripts }: Call): Purpose {
  const line = summaryOf(words);
  const script = scripts.at(-1) ?? "";
  const [known] =
    ecosystems.flatMap(({ commands }) => commands.purposes ?? []).find(([, shape]) => shape.test(line)) ?? [];
  if (known && known !== "build" && known !== "chore") return known;
  if (/^(pre|post)?(build|compile)/.test(script)) return "build";
  if (!known && words.length > 0 && NAMES_TESTS.test(line) && !script.startsWith("pre")) return "test";
  if (scripts.some((name) => LINT_SCRIPT.test(name))) return "lint";
  if (known !== "chore" && scripts.some((name) => CHECK_SCRIPT.test(name))) return "check";
  if (known) return known;
  if (/^\S+ (build|generate)\b/.test(line)) return "build";
  return words.length === 0 && !script.startsWith("pre") ? "test" : "chore";
}
