import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { UserError } from "../../core/errors.js";
import { isWithin } from "../../core/paths.js";
import { openCheckout } from "../../git/checkout.js";

const real = (path: string) => realpath(path).catch(() => resolve(path));

/** Links are followed first, so that one cannot lead out of an allowed folder. */
export async function isAllowedPath(path: string, allowed: readonly string[]): Promise<boolean> {
  const [target, folders] = await Promise.all([real(path), Promise.all(allowed.map(real))]);
  return folders.some((folder) => isWithin(target, folder.replace(/\/$/, "")));
}

/** The root of the checkout at `path`. Both must lie under `--allow-path`; nothing is told about what lies outside. */
export async function allowedCheckout(path: string, allowed: readonly string[]): Promise<string> {
  const root = (await isAllowedPath(path, allowed)) && (await openCheckout(path)).root;
  if (root && (await isAllowedPath(root, allowed))) return root;
  throw new UserError(
    "not-granted",
    `${path} is not a checkout under any --allow-path.`,
    "Start the server again with --allow-path and a folder that holds the whole checkout.",
  );
}
