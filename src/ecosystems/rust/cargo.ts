import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { stringify } from "smol-toml";
import { ifMissing } from "../../core/errors.js";
import { optional, quoted } from "../../core/shell.js";
import { dig, entriesOf, readToml } from "../../environments/manifests.js";
import { BUILD_CACHE, type Dependency, type DetectableManager, type Host } from "../../environments/package-manager.js";
import { provideTool } from "../../environments/toolchains/provide.js";
import { INSIDE } from "../../sandbox/sandbox.js";
import { channelOf, rustRequirements, rustTool } from "./toolchain.js";

const CARGO_HOME = `${INSIDE.environment}/cargo`;
const IMAGE_TOOLCHAIN = `${INSIDE.environment}/rust`;
const SECTIONS = ["dependencies", "dev-dependencies", "build-dependencies"];
/** Cargo tells changed code by file times. With the project's own crates gone from the cache, it has nothing to mistake. */
const FORGET_OWN_CRATES = `cargo tree --workspace --all-features --prefix none | awk '/ \\(\\// { print "-p", $1 }' | sort -u | xargs cargo clean -q`;

const dependency = (name: string, version: string, needed: boolean): Dependency => ({
  name,
  version,
  imports: [name.replaceAll("-", "_")],
  needed,
});

function ofManifest(manifest: unknown): Dependency[] {
  const owners = [manifest, dig(manifest, "workspace"), ...entriesOf(dig(manifest, "target")).map(([, each]) => each)];
  const tables = [
    ...owners.flatMap((owner) => SECTIONS.map((section) => dig(owner, section))),
    ...entriesOf(dig(manifest, "patch")).map(([, each]) => each),
  ];
  return tables.flatMap(entriesOf).map(([name, entry]) => {
    // The version beside a path changes with every release of the workspace.
    const path = dig(entry, "path");
    return dependency(name, JSON.stringify(path ?? entry), path === undefined);
  });
}

function ofLock(lock: unknown): Dependency[] {
  return entriesOf(dig(lock, "package"))
    .filter(([, entry]) => dig(entry, "source"))
    .map(([, entry]) =>
      dependency(String(dig(entry, "name")), `${dig(entry, "version")} ${dig(entry, "source")}`, true),
    );
}

/** Cargo files crates under their registry's address, so tests need the user's mirrors too. Tokens stay out. */
async function mirrors({ env }: Host): Promise<string> {
  const home = env.CARGO_HOME ?? join(env.HOME ?? "/", ".cargo");
  const read = (name: string) => readFile(join(home, name), "utf8").catch(ifMissing);
  const settings = readToml((await read("config.toml")) ?? (await read("config")));
  const registries = entriesOf(dig(settings, "registries")).map(([name, each]) => [
    name,
    { index: dig(each, "index") },
  ]);
  return stringify({ source: dig(settings, "source") ?? {}, registries: Object.fromEntries(registries) });
}

/** An image's cargo is rustup, which would try to install what the project's toolchain file names, on a read-only disk. */
function chooseInImage(channel: string | undefined): string {
  const sysroot = "RUSTUP_AUTO_INSTALL=0 rustc --print sysroot";
  const pinned = channel ? `RUSTUP_TOOLCHAIN=${channel} ${sysroot} 2>/dev/null || ` : "";
  return `root=$(cd / && unset RUSTUP_TOOLCHAIN && { ${pinned}${sysroot}; }) && ln -s "$root" ${IMAGE_TOOLCHAIN}`;
}

export const cargo: DetectableManager = {
  name: "cargo",
  ecosystem: "rust",
  detect: async () => "Cargo.toml is there",
  isManifest: (path) => /(^|\/)(Cargo\.(toml|lock)|\.cargo\/config(\.toml)?)$/.test(path),
  installInputs: (_path, text) => text.replace(/^(\[(?:workspace\.)?package\][^[]*?^)version\s*=.*/m, "$1"),

  dependencies(path, text) {
    const name = posix.basename(path);
    return name === "Cargo.toml" ? ofManifest(readToml(text)) : name === "Cargo.lock" ? ofLock(readToml(text)) : [];
  },

  async recipe(files, host) {
    const channel = host.stated?.rustc || host.stated?.rust ? undefined : await channelOf(files);
    const { toolchain, label: version } = await provideTool(host, rustTool(channel), await rustRequirements(files));
    return {
      toolchain,
      version,
      tools: [
        `mkdir -p ${CARGO_HOME} && printf %s ${quoted(await mirrors(host))} > ${CARGO_HOME}/config.toml`,
        ...(host.usesImage ? [chooseInImage(channel)] : []),
      ],
      setup: ["cargo fetch"],
      finish: [optional(FORGET_OWN_CRATES)],
      builds: [],
      env: {
        CARGO_HOME,
        ...(host.usesImage && { RUSTUP_TOOLCHAIN: IMAGE_TOOLCHAIN }),
        CARGO_TARGET_DIR: `${BUILD_CACHE}/cargo`,
        // Neither changes what a test does, and both make the cache several times larger.
        CARGO_INCREMENTAL: "0",
        CARGO_PROFILE_DEV_DEBUG: "0",
        CARGO_PROFILE_TEST_DEBUG: "0",
      },
      offlineEnv: { CARGO_NET_OFFLINE: "true" },
      path: [],
    };
  },
};
