// Google's Antigravity 1.5, from its changelog.
import { converseByAcp } from "./acp.js";
import { variables } from "./login.js";
import type { Provider } from "./provider.js";

export const agy: Provider = {
  name: "agy",
  argv: ["agy", "acp"],
  isMetered: false,
  isVerified: false,
  hidden: [".agents", ".gemini"],
  loginHint: "Set GEMINI_API_KEY.",

  async login(user) {
    const env = variables(user, "GEMINI_API_KEY");
    return { source: Object.keys(env)[0], env };
  },

  converse: converseByAcp,
};
