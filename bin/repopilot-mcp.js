#!/usr/bin/env node
import { main } from "../dist/cli/main.js";

await main(["mcp", ...process.argv.slice(2)]);
