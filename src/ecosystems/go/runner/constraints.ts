// Which files build constraints keep from being compiled.
import { posix } from "node:path";
import { ancestors } from "../../../core/paths.js";
import { textsOf } from "../../../git/tree-files.js";
import { byLine } from "../../../project/results/reports.js";
import type { Session } from "../../../project/runner.js";
import { type Call, execCall, textsIn, type Word } from "../../../project/shell/calls.js";
import { isConditional } from "./sources.js";

/** The toolchain sets these itself, or by custom they mark a file that is never part of the build. */
const NOT_CUSTOM =
  /^(aix|android|darwin|dragonfly|\w+bsd|hurd|illumos|ios|js|linux|nacl|plan9|solaris|wasip1|windows|zos|unix|386|amd64.*|arm.*|loong64|mips\w*|ppc\w*|riscv\w*|s390x?|sparc\w*|wasm|go1\.\d+|goexperiment\..*|cgo|gc|gccgo|tinygo|race|[am]san|ignore|tools|generate|mage)$/;
const SOURCES =
  '{{if not .Standard}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\\n"}}{{end}}{{range .CgoFiles}}{{$.Dir}}/{{.}}{{"\\n"}}{{end}}{{end}}';

/** The project's own tags that a file asks for. */
export function customTags(text: string): string[] {
  const constraint = /^\/\/(?:go:build| \+build) (.*)/m.exec(text.split(/^package /m)[0] ?? "")?.[1] ?? "";
  const asked = constraint.replace(/!\s*(\([^)]*\)|[\w.]+)/g, "").match(/[\w.]+/g) ?? [];
  return asked.filter((tag) => !NOT_CUSTOM.test(tag));
}

/** The changed files that are in no tested package, nor in one that those import. */
export async function uncompiledOf(
  session: Session,
  call: Call,
  { tags, operands, changed }: { tags: string[]; operands: Word[]; changed: string[] },
): Promise<string[]> {
  const { files, cwd } = session;
  const sources = await textsOf(
    files,
    changed.filter((path) => path.endsWith(".go")),
  );
  const isOutside = (path: string) =>
    ancestors(path).some((folder) => files.has(`${folder}/go.mod`) || /(^|\/)[_.]/.test(folder));
  const testsAll = textsIn(operands).includes("./...");
  const doubted = sources.filter(({ path, text }) => !testsAll || isConditional(path, text) || isOutside(path));
  if (doubted.length === 0) return [];
  const compiled = new Set<string>();
  const list = ["go", "list", "-e", "-deps", "-test", ...tags, "-f", SOURCES, ...operands];
  await execCall(session, call, list, { onStdout: byLine((line) => compiled.add(posix.relative(cwd, line))) });
  return doubted.map(({ path }) => path).filter((path) => !compiled.has(path));
}
