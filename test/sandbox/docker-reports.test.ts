import fc from "fast-check";
import { test } from "vitest";
import { reportFilter } from "../../src/sandbox/docker/reports.js";

test("reports are taken out of a stream wherever it is cut, and all else is kept", () => {
  const piece = fc.constantFrom("\x01", "\x01mar", "\n", "x", "\x01marker7\n");
  const property = fc.property(fc.array(piece), fc.integer({ min: 1, max: 12 }), (pieces, size) => {
    const text = `${pieces.join("")}\x01marker0\n`;
    const [output, reports] = [[], []];
    const filter = reportFilter(
      "marker",
      (chunk) => output.push(chunk),
      (report) => reports.push(report),
    );
    for (let at = 0; at < text.length; at += size) filter(Buffer.from(text.slice(at, at + size)));
    const plain = pieces.filter((each) => !each.includes("marker"));
    return output.join("") === plain.join("") && reports.join("") === `${"7".repeat(pieces.length - plain.length)}0`;
  });
  fc.assert(property, { seed: 1 });
});
