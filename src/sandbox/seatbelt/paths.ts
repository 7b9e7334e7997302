// seatbelt cannot show a folder at another path. So the fixed paths are laid out below a private root, which is put
// before them in all that goes into a command, and taken off again in all that comes out.
import { escapeRegExp } from "../../core/text.js";
import { INSIDE, MB } from "../sandbox.js";

const LONGEST_LINE = 8 * MB;

export const FIXED_FOLDERS = ["/repopilot", "/tmp"];
/** A file may name /tmp for reasons of its own, so only these are rewritten in files. */
export const FIXED_IN_FILES = ["/repopilot", INSIDE.home];

/** `kept` are paths of the host that lie below a fixed folder, and so must stay as they are. */
export function rooter(root: string, fixed: readonly string[], kept: readonly string[] = []): (text: string) => string {
  const paths = [root, ...kept, ...fixed].map(escapeRegExp).join("|");
  const wholePath = new RegExp(`(?<![\\w.~-])(?:${paths})(?![\\w.-])`, "g");
  return (text) => text.replace(wholePath, (path) => (fixed.includes(path) ? root + path : path));
}

/** Rewrites a stream a line at a time, since a chunk may end inside a path. Latin-1 keeps every byte. */
export class LineRewriter {
  private held = "";

  constructor(private readonly rewrite: (text: string) => string) {}

  next(chunk: Buffer): Buffer {
    const cut = this.held.length > LONGEST_LINE ? chunk.length : chunk.lastIndexOf("\n") + 1;
    if (cut === 0) {
      this.held += chunk.toString("latin1");
      return Buffer.alloc(0);
    }
    const lines = this.held + chunk.toString("latin1", 0, cut);
    this.held = chunk.toString("latin1", cut);
    return Buffer.from(this.rewrite(lines), "latin1");
  }

  rest(): Buffer {
    return Buffer.from(this.rewrite(this.held), "latin1");
  }
}
