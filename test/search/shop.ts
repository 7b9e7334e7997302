import { openApp } from "../../src/app/app.js";
import { openTrees } from "../../src/app/runs/workspace.js";
import { openRetriever, searchCode } from "../../src/app/search/search.js";
import { NO_GRANTS } from "../../src/core/run.js";
import { tempRepo } from "../support/repo.js";

export const SHOP = {
  "shop/__init__.py": "",
  "shop/money.py": `from decimal import Decimal


def round_half_even(amount):
    return Decimal(amount).quantize(Decimal("0.01"))


def split_evenly(amount, people):
    if people < 1:
        raise ValueError("cannot share between nobody")
    return [round_half_even(amount / people)] * people
`,
  "shop/cart.py": `from .money import round_half_even


class Cart:
    def total(self):
        return round_half_even(sum(self.prices))

    async def checkout(self, gateway):
        await gateway.charge(self.total())
`,
  "shop/auth/login.py": `def validate(email, password):
    return "@" in email and len(password) > 7
`,
  "shop/mail.py": `def deliver(message, server):
    server.connect()
    server.send(message)
`,
  "tests/test_money.py": `from shop.money import round_half_even, split_evenly


def test_cents():
    assert round_half_even(1.005) == 1


def test_thirds():
    assert sum(split_evenly(10, 3)) == 10
`,
  "README.md": "# Shop\n\nInstallation needs a licence from the warehouse.\n",
};

export const nameOf = ({ path, symbol }) => `${path} ${symbol}`.trim();

/** A committed repository with an open app. `env` adds to the user's settings. */
export async function searchable(files = SHOP, env = {}) {
  const repo = tempRepo(files);
  Object.assign(repo.env, env);
  const app = await openApp({ folder: repo.root, env: repo.env });
  const search = (query, request) => searchCode(app, { query, ...request });
  return {
    repo,
    app,
    search,
    names: async (query, request) => (await search(query, request)).results.map(nameOf),
    /** Calls `use` with the retriever of a commit. */
    async retrieve(use, commit = repo.git("rev-parse", "HEAD")) {
      await using trees = await openTrees(app);
      return await use(await openRetriever(app, trees, commit, { base: { commit }, grants: NO_GRANTS }));
    },
    async [Symbol.asyncDispose]() {
      await app[Symbol.asyncDispose]();
      await repo[Symbol.asyncDispose]();
    },
  };
}
