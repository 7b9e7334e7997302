// This machine's sandbox, with Rust laid out as an image has it.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { temporaryFolder } from "../../src/git/temporary.js";
import { openSandbox } from "../../src/sandbox/sandboxes.js";
import { CARGO_TOML, needsProgram, outcomesOf, tempProject } from "../support/temp-project.js";

// conda-forge's Rust comes without it.
const rustup = which.sync("rustup", { nothrow: true });

function behindRustup(folder, sysroot) {
  const [bin, env] = [join(folder, "bin"), { RUSTUP_HOME: join(folder, "rustup") }];
  mkdirSync(bin);
  copyFileSync(rustup, join(bin, "rustup"));
  for (const name of ["cargo", "rustc", "rustdoc"]) symlinkSync("rustup", join(bin, name));
  const run = (...args) => execFileSync(join(bin, "rustup"), args, { env: { ...env, HOME: folder }, stdio: "pipe" });
  run("toolchain", "link", "usual", sysroot);
  run("default", "usual");
  return { bin, env };
}

test("in an image, a Rust version that is not installed gives way to the default", async (context) => {
  needsProgram(context, "cargo");
  await using folder = await temporaryFolder(tmpdir());
  const sysroot = execFileSync("rustc", ["--print", "sysroot"], { cwd: "/" }).toString().trim();
  const { bin, env } = rustup ? behindRustup(folder.path, sysroot) : { bin: join(sysroot, "bin") };
  const toolchain = { paths: [folder.path, sysroot], bin: [bin], image: "" };
  const real = await openSandbox();
  const inImage = (settings) => ({ ...settings, toolchain, env: { ...env, ...settings.env } });
  const [run, open] = [(command) => real.run(inImage(command)), (settings) => real.open(inImage(settings))];
  const files = {
    ...CARGO_TOML,
    "rust-toolchain.toml": '[toolchain]\nchannel = "1.56.0"\ncomponents = ["clippy"]\n',
    "src/lib.rs": "#[test]\nfn runs() {}\n",
  };
  await using project = await tempProject(files, { sandbox: { name: "docker", run, open } });
  expect(outcomesOf(await project.suite())).toEqual([expect.stringMatching(/^passed .*runs$/)]);
});
