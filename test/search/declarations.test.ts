import { expect, test } from "vitest";
import { nameDeclaredIn } from "../../src/search/declarations.js";

/** Lines that declare `it`, then lines that declare nothing. */
const LINES = {
  python: [
    ["    async def it(self):", "class it:", "def it[T](x):"],
    ["it = 3", "class of it", "it == 3"],
  ],
  typescript: [
    [
      "export default async function* it() {",
      "export const it = 3;",
      "export interface it extends A {",
      "  proto.it = function () {",
      "  it: async (a, b) => {",
      "  static async it<T>(a: T): Promise<T> {",
      "  private it(",
    ],
    ["const it = require('it');", "  if (it) {", "  it(a);", "  it('works', () => {", " * function that does it"],
  ],
  go: [
    ["func (r *Cart) it(a int) {", "type it struct {", "type it int"],
    ["\tdefer it()", "\tit := func() {"],
  ],
  rust: [["    pub(crate) const unsafe fn it<T>(", "macro_rules! it {", "pub static it: u8 = 3;"], ["    let it = 3;"]],
  ruby: [["  def self.it?", "module it"], ["  it do"]],
  java: [
    ["  public static <T> List<T> it(int a) {", "  public it(", "final class it<T> {"],
    ["    return new it(a,", "    int a = it(b,", "    } else if (it) {"],
  ],
  cpp: [
    ["static char *it(void)", "EXPORT(int) it(int a)", "void Cart::it() {", "template <class T> struct it {"],
    ["int it(void);"],
  ],
};

test.for(Object.entries(LINES))("declarations in %s, with either line end", ([language, [declaring, others]]) => {
  for (const end of ["", "\r"]) {
    const named = (lines, name) => lines.filter((line) => nameDeclaredIn(line + end, language) === name);
    expect(named(declaring, "it")).toEqual(declaring);
    expect(named(others, undefined)).toEqual(others);
  }
});

test.for([
  ["python", "LIMIT: int = 3"],
  ["go", "var LIMIT = 3"],
  ["javascript", "const LIMIT = 3;"],
])("a constant in %s is declared, unless it is local or required", ([language, line]) => {
  const lines = [line, `    ${line}`, line.replace("3", 'require("limit")')];

  expect(lines.map((each) => nameDeclaredIn(each, language))).toEqual(["LIMIT", undefined, undefined]);
});

test("a name may be in any script", () => {
  expect(nameDeclaredIn("def café():", "python")).toBe("café");
});
