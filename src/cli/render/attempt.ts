import type { AttemptView } from "../../app/views.js";
import type { Notice } from "../../core/errors.js";
import type { Verdict } from "../../core/proof.js";
import { plural } from "../../core/text.js";
import { indent, inert, paint } from "../terminal.js";

const MAX_TESTS_SHOWN = 8;

const LOOKS = {
  PASS: ["green", "Something is fixed, and nothing is broken."],
  PASS_WITH_PRE_EXISTING_FAILURES: ["green", "Something is fixed. Other tests fail with or without the patch."],
  NO_REGRESSION: ["green", "Nothing is broken, and no test shows a fix."],
  NEEDS_REVIEW: ["yellow", "Tests cannot settle this patch. A person must read it."],
  FAIL: ["red", "The tests show that the patch is not right."],
  INCONCLUSIVE: ["yellow", "There is not enough evidence to judge the patch."],
  REFUSED: ["red", "The patch was not run."],
} as const satisfies Record<Verdict, unknown>;

function renderNotices(notices: readonly Notice[], mark: string): string[] {
  return notices.map(({ message, hint }, index) => {
    const lines = [inert(message), ...(hint === notices[index + 1]?.hint ? [] : [paint("dim", inert(hint))])];
    return `${mark} ${indent(lines.join("\n")).trimStart()}`;
  });
}

function renderTests(label: string, ids: readonly string[], note: (id: string) => string = () => ""): string[] {
  const shown = ids.slice(0, MAX_TESTS_SHOWN).map((id) => `${label} ${inert(id)}${paint("dim", note(id))}`);
  return ids.length > MAX_TESTS_SHOWN ? [...shown, `${label} … and ${ids.length - MAX_TESTS_SHOWN} more`] : shown;
}

/** The verdict first, then why. */
export function renderAttempt({ verdict, reasons, warnings, tests, assurance, accepted_at }: AttemptView): string {
  if (!verdict || !tests) return "";
  const [colour, meaning] = LOOKS[verdict];
  const facts = [
    `${plural(tests.passed_count, "test")} passed`,
    ...(assurance === "ASSURANCE_PARTIAL" ? ["partial assurance"] : []),
  ];
  const details = [
    ...renderNotices(reasons, paint(colour, "✗")),
    ...renderTests(paint("green", "fixed"), tests.fixed, (id) => (tests.new_api.includes(id) ? " (new API)" : "")),
    ...renderTests(paint("yellow", "still failing"), tests.pre_existing),
    ...renderNotices(warnings, paint("yellow", "!")),
    ...(tests.passed_count > 0 ? [paint("dim", facts.join(", "))] : []),
  ];
  return [
    `${paint([colour, "bold"], verdict)}  ${accepted_at ? "A person has accepted it." : meaning}`,
    ...details.map((line) => indent(line)),
  ].join("\n");
}
