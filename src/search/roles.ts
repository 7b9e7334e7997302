// What a path alone says of a file.
import { languageOf } from "../syntax/parse.js";

/** `aside` is code that is not the product: examples, benchmarks, type stubs. `text` is all that is not code. */
export type FileRole = "source" | "test" | "aside" | "text";

const LEFT_OUT: ReadonlyArray<readonly [cause: string, path: RegExp]> = [
  ["vendored", /(^|\/)(node_modules|bower_components|_?vendor(ed)?|third[_-]?party|site-packages|\.venv|\.yarn)\//i],
  ["generated", /[.-]min\.(js|css)$|\.(map|lock|svg)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$/i],
  ["secret", /(^|\/)(\.env(\.(?!example$|sample$)[^/]*)?|\.netrc|id_(rsa|ecdsa|ed25519))$|\.(pem|key)$/i],
];

const TEST_FOLDER =
  /(^|\/)(tests?|testing|specs?|e2e|__\w*(tests?|mocks|snapshots|fixtures)\w*__|testdata|fixtures)\//i;
const TEST_FILE = /(^|\/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](test|spec)s?(-d)?\.\w+$|[a-z]Tests?\.\w+$/;
const ASIDE = /^(docs?|dist|build)\/|(^|\/)(examples?|samples?|demos?|bench(es|marks?)?)\/|\.(d\.ts|pyi)$/i;
/** Languages that have no grammar here, and are chunked as text. */
const OTHER_CODE = /\.(kts?|swift|scala|dart|exs?|erl|hs|ml|lua|pl|r|jl|zig|m|mm|vue|svelte|pyx|sh|sql|clj)$/i;

export function whyLeftOut(path: string): string | undefined {
  return LEFT_OUT.find(([, pattern]) => pattern.test(path))?.[0];
}

export function roleOf(path: string): FileRole {
  if (!languageOf(path) && !OTHER_CODE.test(path)) return "text";
  if (TEST_FOLDER.test(path) || TEST_FILE.test(path)) return "test";
  return ASIDE.test(path) ? "aside" : "source";
}
