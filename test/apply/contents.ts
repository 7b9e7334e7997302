import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** Every file's bytes, mode and owner, and every folder's mode and owner. */
export function contents(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => !path.startsWith(".git/"));
  return Object.fromEntries(
    paths.map((path) => {
      const [place, stats] = [join(root, path), lstatSync(join(root, path))];
      const held = stats.isDirectory()
        ? "folder"
        : stats.isFile()
          ? readFileSync(place, "latin1")
          : readlinkSync(place);
      return [path, { held, mode: stats.mode, owner: [stats.uid, stats.gid] }];
    }),
  );
}
