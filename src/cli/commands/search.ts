import type { Command } from "commander";

export function addSearchCommands(_program: Command): void {}
