// Stands in for mounts: what is writable is moved into the root and back, and what is read-only is cloned into it.
import { execFile } from "node:child_process";
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { mkdir, symlink, unlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { UserError } from "../../core/errors.js";
import { isWithin } from "../../core/paths.js";
import { INSIDE, type Mount } from "../sandbox.js";
import { FIXED_FOLDERS, FIXED_IN_FILES, rooter } from "./paths.js";
import { rewriteFiles } from "./rewrite-files.js";

/** On APFS a clone shares its blocks with the original. */
const CLONE = process.platform === "darwin" ? "-cRp" : "-Rp";

const move = (from: string, to: string) => promisify(execFile)("/bin/mv", [from, to]);
const isThere = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/** A mount at its own path needs only a rule in the profile. */
export const staysInPlace = ({ source, target }: Mount) => source === target;

/** Whether an earlier mount has brought it along, as the copy does its frozen files. */
function comesWith(earlier: readonly Mount[], { source, target }: Mount): boolean {
  const outer = earlier.findLast((each) => isWithin(target, each.target));
  return outer?.source !== undefined && join(outer.source, relative(outer.target, target)) === source;
}

export class Stage {
  private readonly undo: Array<() => Promise<unknown>> = [];
  private readonly moved: string[] = [];
  private spareNames = 0;

  /** `spare` is a folder that the command cannot reach. */
  constructor(
    private readonly root: string,
    private readonly spare: string,
  ) {}

  async set(mounts: readonly Mount[]): Promise<void> {
    await mkdir(this.root + INSIDE.home, { recursive: true });
    for (const [index, mount] of mounts.entries()) {
      if (!staysInPlace(mount) && !comesWith(mounts.slice(0, index), mount)) await this.place(mount);
    }
  }

  /** Between commands, the host reads and writes the writable mounts, and knows only the fixed paths. */
  async toHost(): Promise<void> {
    for (const target of this.moved) await this.removeRoot(this.checked(this.root + target));
  }

  async toSandbox(): Promise<void> {
    for (const target of this.moved) await this.addRoot(target);
  }

  /** Gives back what was moved. */
  async strike(): Promise<void> {
    for (const step of this.undo.splice(0).reverse()) await step();
  }

  private async place({ source, target, writable }: Mount): Promise<void> {
    if (!FIXED_FOLDERS.some((folder) => isWithin(target, folder))) {
      throw new UserError("no-sandbox", `seatbelt cannot show anything at ${target}.`, "Use --sandbox docker.");
    }
    const place = this.root + target;
    await mkdir(this.checked(dirname(place)), { recursive: true });
    if (isThere(place)) {
      const covered = await this.setAside(place);
      this.undo.push(() => move(covered, this.checked(place)));
    }
    if (source === undefined) await mkdir(place);
    else if (writable) {
      await move(source, place);
      await symlink(place, source);
      this.moved.push(target);
    } else await promisify(execFile)("/bin/cp", [CLONE, realpathSync(source), place]);
    this.undo.push(async () => {
      // Once it is out of the root, nothing that the command left running can change it.
      const taken = await this.setAside(this.checked(place));
      if (source === undefined || !writable) return;
      await this.removeRoot(taken);
      await unlink(source);
      await move(taken, source);
    });
    if (!writable) await this.addRoot(target);
  }

  private async addRoot(target: string): Promise<void> {
    // The project's own files stay as they are, byte for byte.
    if (target === INSIDE.source) return;
    await rewriteFiles(this.checked(this.root + target), FIXED_IN_FILES, rooter(this.root, FIXED_IN_FILES));
  }

  private removeRoot(place: string): Promise<void> {
    return rewriteFiles(place, [this.root], (text) => text.replaceAll(this.root, ""));
  }

  private async setAside(path: string): Promise<string> {
    const aside = join(this.spare, String(this.spareNames++));
    await move(path, aside);
    return aside;
  }

  /** We work outside the sandbox, so no link in the copy may lead us elsewhere. */
  private checked(path: string): string {
    let existing = path;
    while (!isThere(existing)) existing = dirname(existing);
    if (existsSync(existing) && realpathSync(existing) === existing) return path;
    const message = `${path.slice(this.root.length)} is a link or lies behind one, so seatbelt cannot mount there.`;
    throw new UserError("no-sandbox", message, "Use --sandbox docker.");
  }
}
