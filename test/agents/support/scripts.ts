// Agents that are shell scripts, and speak the context-file protocol.

export const FIX = "sed -i s/floor/round/ src/cart.js";
export const answer = (value) => `echo '${JSON.stringify(value)}' >"$DEV_AUTOPILOT_OUTPUT_FILE"`;
export const DONE = answer({ summary: "Done.", changed_paths: [] });
/** Answers with what this command prints. */
export const report = (command) =>
  `${command} 2>&1 | node -e 'console.log(JSON.stringify({ summary: fs.readFileSync(0, "utf8") }))' >"$DEV_AUTOPILOT_OUTPUT_FILE"`;
export const script = (...lines) => ({ name: "command", command: ["sh", "-c", lines.join("\n")] });
