import { execFile } from "node:child_process";
import { statfsSync } from "node:fs";
import { lastLines } from "../core/text.js";

/**
 * Tells when some folders hold more than they may. Walking them is slow, so it is done only each time that their
 * file systems have lost another quarter of that much free space.
 */
export class DiskGauge {
  private free: number[];
  private lost = 0;

  constructor(
    private readonly folders: readonly string[],
    private readonly mostBytes: number,
  ) {
    this.free = folders.map(freeBytes);
  }

  async isOver(): Promise<boolean> {
    const before = this.free;
    this.free = this.folders.map(freeBytes);
    this.lost += Math.max(0, ...this.free.map((now, index) => (before[index] ?? 0) - now));
    if (this.lost < this.mostBytes / 4) return false;
    this.lost = 0;
    return (await usedBytes(this.folders)) > this.mostBytes;
  }
}

function freeBytes(path: string): number {
  try {
    const { bfree, bsize } = statfsSync(path);
    return bfree * bsize;
  } catch {
    return 0;
  }
}

function usedBytes(folders: readonly string[]): Promise<number> {
  return new Promise((resolve) => {
    // Files that vanish under du make it fail, and its total is still good.
    execFile("du", ["-skc", "--", ...folders], (_error, stdout) =>
      resolve((Number.parseInt(lastLines(stdout, 1), 10) || 0) * 1024),
    );
  });
}
