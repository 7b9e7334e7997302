import { expect, test } from "vitest";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

test("when tests lack a variable, the hint's repopilot.yaml mends that", async () => {
  const guard = 'if (!process.env.SHOP_KEY) throw new Error("SHOP_KEY is not set");\n';
  await using repo = tempRepo({ ...CART, "test/cart.test.js": guard + CART["test/cart.test.js"] });
  const { verdict, reasons } = await repo.verify({ "src/cart.js": CART_FIX });
  expect(verdict).toBe("INCONCLUSIVE");
  repo.commit({ "repopilot.yaml": reasons[0].hint.split("with:\n")[1] });
  expect((await repo.verify({ "src/cart.js": CART_FIX })).verdict).toBe("PASS");
});
