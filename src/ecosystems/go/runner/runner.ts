import { unique } from "../../../core/collections.js";
import { folderOf } from "../../../core/paths.js";
import { unrunInGoProfile } from "../../../project/results/coverage.js";
import { byLine } from "../../../project/results/reports.js";
import type { KnownRunner, Selection } from "../../../project/runner.js";
import {
  execCall,
  flagsAndOperands,
  freshOutput,
  lineOf,
  programOf,
  textsIn,
  valuesOf,
  type Word,
  withoutFlags,
  wordOf,
} from "../../../project/shell/calls.js";
import { modulesIn } from "../modules.js";
import { customTags, uncompiledOf } from "./constraints.js";
import { GoEvents } from "./events.js";
import { declaredByFolder, type GoModule, MOST_NAMES, type Pass, runPass } from "./passes.js";
import { goConfiguration, plantGoCanary } from "./sources.js";

const VALUED =
  /^--?(run|skip|tags|timeout|count|cpu|p|parallel|shuffle|vet|mod|modfile|exec|bench|benchtime|o|(ld|gc|asm)flags|cover(mode|pkg|profile))$/;

const IGNORED_FILES = '{{range .IgnoredGoFiles}}{{$.ImportPath}}/{{.}}{{"\\n"}}{{end}}';

const isTestFile = (path: string) => path.endsWith("_test.go") && !/(^|\/)(vendor|testdata)\//.test(path);

function argumentsOf(words: readonly Word[]): Word[] | undefined {
  if (programOf(words) === "go") return words[1]?.text === "test" ? words.slice(2) : undefined;
  if (programOf(words) !== "gotestsum") return undefined;
  const at = textsIn(words).indexOf("--");
  return at < 0 ? [{ text: "./...", raw: "./..." }] : words.slice(at + 1);
}

function passOf({ files, ids, canary }: Selection, declared: GoModule["declared"]): Pass {
  const folders = unique(files.map((path) => (path.endsWith(".go") || path === "go.mod" ? folderOf(path) : path)));
  const canaries = folders
    .flatMap((folder) => declared.get(folder) ?? [])
    .filter(({ name }) => canary && name.includes(canary));
  const names = ids && unique([...ids.map((id) => id.split("::")[1] ?? ""), ...canaries.map(({ name }) => name)]);
  const isUsable = names && names.length <= MOST_NAMES && !names.includes("");
  return { packages: folders.map((folder) => `./${folder}`), names: isUsable ? names : undefined };
}

export const goTest: KnownRunner = {
  name: "go test",
  ecosystem: "go",
  failureCodes: [1],
  configurationIn: goConfiguration,
  plantCanary: plantGoCanary,
  suggest: async (files) => (files.has("go.mod") ? { line: "go test ./...", why: "go.mod is there" } : undefined),

  adopt: ({ words }) =>
    [
      "go",
      "test",
      ...valuesOf(words, /^--?tags$/)
        .filter(Boolean)
        .map((tags) => `-tags=${tags}`),
      "./...",
    ].map(wordOf),

  async recognise(call) {
    const args = argumentsOf(call.words);
    if (!args) return undefined;
    const at = textsIn(args).indexOf("-args");
    const [own, forTests] = at < 0 ? [args, []] : [args.slice(0, at), args.slice(at)];
    const { flags, operands } = flagsAndOperands(withoutFlags(own, /^--?(v|json|failfast)$/, /^--?count$/), VALUED);
    const isPartial = textsIn(flags).some((flag) => /^--?(run|skip)\b/.test(flag));
    const tags = valuesOf(flags, /^--?tags$/).flatMap((list) => list.split(/[ ,]+/));
    const tagFlags = tags.length > 0 ? [`-tags=${tags.join(",")}`] : [];
    return {
      collects: isTestFile,
      // This compiles, vets and links, and starts `true` in place of each test program.
      warm: `{ ${lineOf(call, ["go", "test", ...flags, "-exec=true", ...operands])}; } || true`,
      async widenedFor(changes) {
        const wanted = changes.flatMap(({ path, after }) => (path.endsWith(".go") ? customTags(after) : []));
        if (wanted.every((tag) => tags.includes(tag))) return undefined;
        const others = withoutFlags(args, /^$/, /^--?tags$/);
        return [...["go", "test", `-tags=${unique([...tags, ...wanted]).join(",")}`].map(wordOf), ...others];
      },
      async run(session, selection, { bail, cover = [], changed = [] } = {}) {
        const measured = unique(cover.filter((path) => path.endsWith(".go")).map((path) => `./${folderOf(path)}`));
        let profiles = "";
        const go: GoModule["go"] = async ({ packages, names, skipsVet }) => {
          const [events, profile] = [new GoEvents(), freshOutput()];
          const words = [
            ...["go", "test", ...flags, "-json", "-count=1", ...(bail ? ["-failfast"] : [])],
            ...(skipsVet || selection ? ["-vet=off"] : []),
            ...(names ? [`-run=^(${names.join("|")})$`] : []),
            ...(measured.length > 0 ? [`-coverprofile=${profile}`, `-coverpkg=${measured.join(",")}`] : []),
            ...(packages ?? operands),
            ...forTests,
          ];
          const read = byLine((line) => events.add(line));
          const onStdout = (chunk: Buffer) => {
            read(chunk);
            session.noteProgress?.(events.progress);
          };
          const exit = await execCall(session, call, words, { onStdout });
          if (measured.length > 0) profiles += (await session.read(profile)) ?? "";
          return { packages: events.packages, exit };
        };
        const ignored: GoModule["ignored"] = async (packages) => {
          const { output } = await execCall(session, call, [
            "go",
            "list",
            "-e",
            ...tagFlags,
            "-f",
            IGNORED_FILES,
            ...packages,
          ]);
          return output.split("\n");
        };
        const modules = await modulesIn(session.files);
        const declared = await declaredByFolder(session.files, session.files.paths.filter(isTestFile));
        const report = await runPass(
          { go, ignored, modules, declared, isPartial, bail },
          selection ? passOf(selection, declared) : {},
        );
        if (!report) return undefined;
        const module = modules.find(({ folder }) => folder === "")?.path ?? "";
        return {
          ...report,
          ...(profiles && { unrun: unrunInGoProfile(profiles, module) }),
          uncompiled: await uncompiledOf(session, call, { tags: tagFlags, operands, changed }),
        };
      },
    };
  },
};
