import { expect, test } from "vitest";
import { configDocument } from "../../src/core/config.js";
import { parseYaml } from "../../src/core/documents.js";

const CLEAN = "test: npm test\nlimits:\n  seconds: 30\n";
const parse = (saved) => parseYaml(configDocument, "repopilot.yaml", Buffer.from(saved));

test("a BOM and CRLF change nothing", () => {
  expect(parse(`\ufeff${CLEAN.replaceAll("\n", "\r\n")}`)).toEqual(parse(CLEAN));
});

test.each([
  [/CR alone/, CLEAN.replaceAll("\n", "\r")],
  [/Markdown fence/, `\`\`\`yaml\n${CLEAN}\`\`\`\n`],
  [/no-break space/, CLEAN.replace("seconds: ", "seconds:\u00a0")],
  [/not UTF-8/, Buffer.from(CLEAN, "utf16le")],
  [/line 3: unknown key "second"/, CLEAN.replace("seconds", "second")],
])("the error says %s", (message, saved) => {
  expect(() => parse(saved)).toThrow(message);
});
