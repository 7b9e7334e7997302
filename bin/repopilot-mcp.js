#!/usr/bin/env node
import { main } from "../dist/command/main.js";

await main(["mcp", ...process.argv.slice(2)]);
