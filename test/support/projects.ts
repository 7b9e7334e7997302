// Two tiny projects with the same bug: a total is rounded down. One test shows it.

export const CART_BUG = `export function total(cents, percentOff) {
  if (percentOff > 100) throw new RangeError("too much off");
  return Math.floor((cents * (100 - percentOff)) / 100);
}
`;
export const CART_FIX = CART_BUG.replace("floor", "round");
/** Fixes the failing test, and breaks another. */
export const CART_WRONG = CART_FIX.replace("RangeError", "TypeError");
export const CART_GREEN_TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("full price", () => assert.equal(total(500, 0), 500));
test("too much off", () => assert.throws(() => total(500, 101), RangeError));
`;
export const CART_TESTS = `${CART_GREEN_TESTS}test("rounds", () => assert.equal(total(999, 50), 500));\n`;

/** node:test with no dependencies: the quickest project to prove. */
export const CART = {
  "package.json": `${JSON.stringify({ name: "cart", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "src/cart.js": CART_BUG,
  "test/cart.test.js": CART_TESTS,
};
export const GREEN_CART = { ...CART, "test/cart.test.js": CART_GREEN_TESTS };

export const TILL_BUG = `def total(cents, percent_off):
    """The price in cents. Must raise for more than 100 percent off."""
    if percent_off > 100:
        raise ValueError("too much off")

    return cents * (100 - percent_off) // 100
`;
export const TILL_FIX = TILL_BUG.replace(
  "cents * (100 - percent_off) // 100",
  "(cents * (100 - percent_off) + 50) // 100",
);
const TILL_GREEN_TESTS = `import pytest

from till.prices import total


def test_full_price():
    assert total(500, 0) == 500


def test_too_much_off():
    with pytest.raises(ValueError):
        total(500, 101)
`;
export const TILL_TESTS = `${TILL_GREEN_TESTS}\n\ndef test_rounds():\n    assert total(999, 50) == 500\n`;

/** pytest. */
export const TILL = {
  "pyproject.toml": '[project]\nname = "till"\nversion = "1.0.0"\n',
  "till/__init__.py": "",
  "till/prices.py": TILL_BUG,
  "tests/test_prices.py": TILL_TESTS,
};
export const GREEN_TILL = { ...TILL, "tests/test_prices.py": TILL_GREEN_TESTS };
