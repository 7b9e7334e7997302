// Whether two answers to one program disagree in a way that a reviewer would want to know.
import type { Difference } from "../../../core/deep-findings.js";
import { type Answer, RESULT, type View } from "./evaluate.js";

export interface Disagreement extends Pick<Difference, "kind"> {
  view: string;
  before: View;
  after: View;
}

/** An error that has only moved to another module is the same error. */
const errorOf = ({ raises = "" }: View) => raises.slice(raises.lastIndexOf(".") + 1);

function kindOf(view: string, before: View, after: View): Difference["kind"] | undefined {
  if (before.raises === undefined && after.raises !== undefined) return "new_error";
  if (before.raises !== undefined && after.raises === undefined) return "no_error";
  if (before.raises !== undefined) {
    // How code stumbles over input that it was never meant for is no behaviour of its own.
    if (before.isAccidental && after.isAccidental) return undefined;
    return errorOf(before) !== errorOf(after) || before.message !== after.message ? "other_error" : undefined;
  }
  // Of what is not plain data, other views have the type and the parts.
  if (before.returns === after.returns || after.returns?.startsWith("<")) return undefined;
  return view.includes(RESULT) ? "result" : "arguments";
}

/** The first view that both have, and that differs. Nothing disagrees with a call that the base does not offer. */
export function disagreementOf(old: Answer | undefined, next: Answer | undefined): Disagreement | undefined {
  if (!old || !next || old.unavailable) return undefined;
  for (const [view, after] of Object.entries(next.views)) {
    const before = old.views[view];
    const kind = before && kindOf(view, before, after);
    if (kind) return { kind, view, before, after };
  }
  return undefined;
}

/** Undefined if the code under test took the input, if only to refuse it. */
export function obstacleIn({ unavailable, views }: Answer): string | undefined {
  const { raises, message, isAccidental } = views[RESULT] ?? {};
  return unavailable ?? (isAccidental ? `${raises}: ${message}` : undefined);
}

/** Disagreements with the same signature likely have the same cause. */
export function signatureOf({ kind, before, after }: Disagreement): string {
  // A check that now accepts more, and one that accepts less, are two changes.
  const answer = /^(true false|false true)$/i.exec(`${before.returns} ${after.returns}`)?.[0];
  return [kind, errorOf(before), errorOf(after), answer].join(" ");
}
