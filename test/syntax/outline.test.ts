import fc from "fast-check";
import { expect, test } from "vitest";
import { outlineOf } from "../../src/syntax/outline.js";

const SAMPLES = {
  python: {
    text: `import os.path, json as j
from ..shop import cart
class Cart:
    @property
    def total(self):
        def add(a): pass
    async def pay(self): pass
async def fetch(): pass
`,
    symbols: [
      "class Cart 3-7",
      "method Cart.total 5-6",
      "function Cart.total.add 6-6",
      "async_method Cart.pay 7-7",
      "async_function fetch 8-8",
    ],
    imports: ["os/path", "json", "./../shop/cart"],
  },
  javascript: {
    text: `import a from "./a.js"; const b = require("../b"); toString("c");
export class Cart { async pay() {} clear = () => {} }
export const total = async (items) => 0;
Cart.prototype.empty = function () {};
module.exports = function shop() {};
export default () => {};
`,
    symbols: [
      "class Cart 2-2",
      "async_method Cart.pay 2-2",
      "method Cart.clear 2-2",
      "async_function total 3-3",
      "method Cart.empty 4-4",
      "function shop 5-5",
      "function default 6-6",
    ],
    imports: ["./a.js", "../b"],
  },
  typescript: {
    text: `export { a } from "./a";\ninterface Item { price: number }\nabstract class Cart<T> { private total(): T {} }\n`,
    symbols: ["class Item 2-2", "class Cart 3-3", "method Cart.total 3-3"],
    imports: ["./a"],
  },
  tsx: {
    text: `import { Row } from "@/row";\nconst Cart = () => <Row />;\n`,
    symbols: ["function Cart 2-2"],
    imports: ["@/row"],
  },
  go: {
    text: `package shop\nimport "example.com/shop/money"\ntype Cart[T any] struct{}\nfunc (c *Cart[T]) Total() {}\nfunc New() {}\n`,
    symbols: ["class Cart 3-3", "method Cart.Total 4-4", "function New 5-5"],
    imports: ["example.com/shop/money"],
  },
  rust: {
    text: `use crate::money::{self, round::Half};\nmod tax;\nstruct Cart<T>(T);\nimpl<T> Pay for Cart<T> {\n  pub async fn pay(&self) {}\n}\nfn main() {}\n`,
    symbols: ["class Cart 3-3", "async_method Cart.pay 5-5", "function main 7-7"],
    imports: ["money/self", "money/round/Half", "tax"],
  },
  java: {
    text: "import static shop.Money.round;\nclass Cart {\n  Cart() {}\n  enum Size { BIG }\n  int total() { return 0; }\n}\n",
    symbols: ["class Cart 2-6", "method Cart.Cart 3-3", "class Cart.Size 4-4", "method Cart.total 5-5"],
    imports: ["shop/Money/round"],
  },
  c: {
    text: `#include "money.h"\ntypedef struct { int n; } Cart;\nstatic struct item *first(Cart *cart) { return 0; }\n`,
    symbols: ["class Cart 2-2", "function first 3-3"],
    imports: ["money.h"],
  },
  cpp: {
    text: "#include <shop/money.h>\nclass Cart { int size() { return 0; } };\nint &Cart::total() const {}\n",
    symbols: ["class Cart 2-2", "method Cart.size 2-2", "method Cart.total 3-3"],
    imports: ["shop/money.h"],
  },
  kotlin: {
    text: "import shop.Money\nclass Cart {\n  fun total() = 0\n}\n",
    symbols: ["class Cart 2-4", "method Cart.total 3-3"],
    imports: ["shop/Money"],
  },
  c_sharp: {
    text: "using Shop.Money;\nnamespace Shop {\n  class Cart { public async Task Pay() {} }\n}\n",
    symbols: ["class Cart 3-3", "async_method Cart.Pay 3-3"],
    imports: ["Shop/Money"],
  },
  ruby: {
    text: `require_relative "money"\nmodule Shop\n  class Cart\n    def self.build; end\n  end\nend\n`,
    symbols: ["class Shop 2-6", "class Shop.Cart 3-5", "method Shop.Cart.build 4-4"],
    imports: ["./money"],
  },
  php: {
    text: "<?php\nuse App\\Shop\\Money;\nclass Cart { function total() {} }\nfunction pay() {}\n",
    symbols: ["class Cart 3-3", "method Cart.total 3-3", "function pay 4-4"],
    imports: ["App/Shop/Money"],
  },
};

const patchRequest = ({ symbols }) =>
  symbols.map((each) => `${each.kind} ${each.name} ${each.start_line}-${each.end_line}`);

test.for(Object.keys(SAMPLES))("%s gives its symbols and imports, also with CRLF and a BOM", async (language) => {
  const { text, symbols, imports } = SAMPLES[language];
  for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
    const outline = await outlineOf(language, saved);
    expect(patchRequest(outline)).toEqual(symbols);
    expect(outline.imports).toEqual(imports);
  }
});

test("the comments and decorators above a symbol belong to it, and one that trails other code does not", async () => {
  const python = "x = 1  # Not its own.\n# Its own.\n@route(\n  '/')\ndef home(): pass\n";
  const rust = "use a;\n/// Its own.\n#[inline]\nfn home() {}\n";

  expect((await outlineOf("python", python)).symbols).toMatchObject([{ first_line: 2, start_line: 5 }]);
  expect((await outlineOf("rust", rust)).symbols).toMatchObject([{ first_line: 2, start_line: 4 }]);
});

test("a syntax error leaves the symbols around it", async () => {
  const outline = await outlineOf("python", "def before(): pass\nx = = 1\ndef after(): pass\n");

  expect(patchRequest(outline)).toEqual(["function before 1-1", "function after 3-3"]);
});

test("whatever is cut out of a file, its symbols lie within it", async () => {
  const cuts = fc.tuple(fc.constantFrom(...Object.keys(SAMPLES)), fc.nat(200), fc.nat(40));
  const property = fc.asyncProperty(cuts, async ([language, at, length]) => {
    const text = SAMPLES[language].text.slice(0, at) + SAMPLES[language].text.slice(at + length);
    for (const { first_line, start_line, end_line } of (await outlineOf(language, text)).symbols) {
      const lines = [1, first_line, start_line, end_line, text.split("\n").length];
      expect(lines).toEqual(lines.toSorted((a, b) => a - b));
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});
