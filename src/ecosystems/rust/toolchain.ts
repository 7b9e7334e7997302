import { join } from "node:path";
import { dig, readToml, stringsOf } from "../../environments/manifests.js";
import { ask, homeOf, installedUnder } from "../../environments/toolchains/installed.js";
import type { Requirement, Tool } from "../../environments/toolchains/tool.js";
import { pin, requirement, seriesOf } from "../../environments/toolchains/versions.js";
import type { TreeFiles } from "../../git/tree-files.js";

const TOOLCHAIN_FILES = ["rust-toolchain.toml", "rust-toolchain"];

/** Only a channel's name is taken from the project: its toolchain file can also name a program to run. */
export async function channelOf(files: TreeFiles): Promise<string | undefined> {
  const text = await files.text(TOOLCHAIN_FILES.find((name) => files.has(name)) ?? "");
  const channel = String(dig(readToml(text), "toolchain", "channel") ?? text ?? "").trim();
  return /^\w[\w.-]*$/.test(channel) ? channel : undefined;
}

export function rustTool(channel: string | undefined): Tool {
  const rustup = (env = {}) => ({ program: "rustc", neutral: true, env: { RUSTUP_AUTO_INSTALL: "0", ...env } });
  const named = channel ? [rustup({ RUSTUP_TOOLCHAIN: channel })] : [];
  const tool: Tool = {
    name: "rustc",
    image: (version) => `rust:${seriesOf(version ?? "1", 2)}`,
    ownParts: () => ["bin/cargo", "bin/rustc", "bin/rustdoc", "lib"],
    conda: { name: "rust", program: "bin/rustc" },
    async candidates(host) {
      const others = join(host.env.RUSTUP_HOME ?? join(homeOf(host), ".rustup"), "toolchains");
      return [...named, rustup(), ...(await installedUnder([others], "bin/rustc"))];
    },
    async inspect(host, candidate) {
      const [root, described = ""] = await Promise.all([
        ask(host, candidate, ["--print", "sysroot"]),
        ask(host, candidate, ["--version"]),
      ]);
      const version = /^rustc (\S+)/.exec(described)?.[1];
      const [folder] = root?.split("\n") ?? [];
      return folder && version ? { root: folder, version, program: join(folder, "bin/rustc") } : undefined;
    },
  };
  if (!channel?.startsWith("nightly")) return tool;
  // No release can stand in for a nightly compiler, and conda-forge has only releases.
  return { ...tool, name: `rustc (${channel})`, conda: undefined, candidates: () => named };
}

export async function rustRequirements(files: TreeFiles): Promise<Requirement[]> {
  const manifest = readToml(await files.text("Cargo.toml"));
  const least = [dig(manifest, "package"), dig(manifest, "workspace", "package")].flatMap((each) =>
    stringsOf(dig(each, "rust-version")),
  );
  const source = TOOLCHAIN_FILES.find((name) => files.has(name)) ?? "";
  return [
    ...least.flatMap((version) => requirement(`>=${version}`, "Cargo.toml")),
    ...pin(/^\d+(\.\d+)+/.exec((await channelOf(files)) ?? "")?.[0], source, 2),
  ];
}
