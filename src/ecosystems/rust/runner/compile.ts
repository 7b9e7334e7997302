import { posix } from "node:path";
import { z } from "zod";
import type { LoadError } from "../../../core/evidence.js";
import { folderOf } from "../../../core/paths.js";
import { jsonOf } from "../../../core/text.js";
import { byLine, MESSAGE_LIMIT } from "../../../project/results/reports.js";
import type { Session } from "../../../project/runner.js";

const message = z.object({
  reason: z.string(),
  package_id: z.string(),
  manifest_path: z.string(),
  target: z.object({
    name: z.string(),
    kind: z.array(z.string()),
    src_path: z.string(),
    doctest: z.boolean().optional(),
  }),
  profile: z.object({ test: z.boolean() }).optional(),
  executable: z.string().nullish(),
  message: z.object({ level: z.string(), rendered: z.string().nullish() }).optional(),
});
type Message = z.infer<typeof message>;

export interface TestProgram {
  executable: string;
  /** Its package's folder, where Cargo would start it. */
  folder: string;
  /** The file of its crate's root. */
  root: string;
  /** What Cargo would tell it. */
  env: Record<string, string>;
}

export interface Compiled {
  programs: TestProgram[];
  load_errors: LoadError[];
  hasDocTests: boolean;
}

export type Cargo = (args: string[], onStdout: (chunk: Buffer) => void) => ReturnType<Session["exec"]>;

/** Builds the test programs. When one does not compile, the others are still built. */
export async function compile(
  session: Session,
  cargo: Cargo,
  targets: readonly string[],
  picksTargets: boolean,
): Promise<Compiled> {
  const messages: Message[] = [];
  const collect = byLine((line) => {
    const each = message.safeParse(jsonOf(line)).data;
    if (each && (each.reason === "compiler-artifact" || each.message?.level === "error")) messages.push(each);
  });
  const exit = await cargo(["test", "--no-run", "--message-format=json", ...targets], collect);
  if (messages.some((each) => each.message)) {
    await cargo(
      [
        "build",
        "--keep-going",
        "--message-format=json",
        ...(picksTargets || targets.length > 0 ? targets : ["--tests"]),
      ],
      collect,
    );
  }
  const local = (path: string) => posix.relative(session.cwd, path);
  const artifacts = messages.filter((each) => !each.message);
  const programs = new Map<string, TestProgram>();
  for (const { executable, profile, manifest_path, package_id, target } of artifacts) {
    if (!executable || !profile?.test) continue;
    const folder = posix.dirname(manifest_path);
    const [, name = posix.basename(folder), version = ""] =
      /#(?:(.+)@)?(.+)$/.exec(package_id) ?? /^(\S+) (\S+)/.exec(package_id) ?? [];
    const binaries = artifacts.filter(
      (each) => each.package_id === package_id && each.executable && !each.profile?.test,
    );
    const env = {
      CARGO_MANIFEST_DIR: folder,
      CARGO_PKG_NAME: name,
      CARGO_PKG_VERSION: version,
      ...Object.fromEntries(binaries.map((each) => [`CARGO_BIN_EXE_${each.target.name}`, each.executable ?? ""])),
    };
    programs.set(executable, { executable, folder, root: local(target.src_path), env });
  }
  const errors = new Map<string, string>();
  for (const { target, message: error } of messages) {
    if (!error) continue;
    // A library that does not compile takes all that depends on it along.
    const isLeaf = /^(test|bench|example)$/.test(target.kind[0] ?? "");
    const isBuilt = artifacts.some((each) => each.target.src_path === target.src_path && !each.profile?.test);
    const root = local(target.src_path);
    const file = !isLeaf && !isBuilt ? "" : /\/(lib|main)\.rs$/.test(root) ? folderOf(root) : root;
    const [earlier = "", text] = [errors.get(file), error.rendered ?? ""];
    errors.set(file, (earlier.includes(text) ? earlier : earlier + text).slice(0, MESSAGE_LIMIT));
  }
  if (exit.code !== 0 && errors.size === 0) errors.set("", exit.output.replace(/^\{".*\n/gm, "").slice(-MESSAGE_LIMIT));
  return {
    programs: [...programs.values()],
    load_errors: [...errors].map(([file, text]) => ({ file, message: text })),
    hasDocTests:
      !errors.has("") && artifacts.some(({ target, package_id }) => target.doctest && package_id.includes("path+")),
  };
}
