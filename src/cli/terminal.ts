import { styleText } from "node:util";
import type { Spinner } from "yocto-spinner";
import type { Notice } from "../core/errors.js";
import type { Progress } from "../core/run.js";

type Style = Parameters<typeof styleText>[0];

let spinner: Promise<Spinner> | undefined;
let lastProgress = "";

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text) : text;
}

/** Text from patches, tests and models must not move the cursor, reorder what a reviewer reads, or command a CI runner. */
export function inert(text: string): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]|(?<=^\s*):(?=:)|#(?=#(vso)?\[)/gmu, escaped);
}

export function indent(text: string, spaces = 2): string {
  return text.replace(/^(?=.)/gm, " ".repeat(spaces));
}

/** Pads every column but the last. Cells must be unpainted, but for the last. */
export function table(rows: readonly string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = rows[0]?.map((_, column) => width(column)) ?? [];
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(column < row.length - 1 ? (widths[column] ?? 0) : 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** A spinner on a terminal, and plain lines elsewhere. Always on stderr. */
export const progress: Progress = (message, kind) => {
  if (message === lastProgress || (kind === "passing" && !process.stderr.isTTY)) return;
  lastProgress = message;
  if (!process.stderr.isTTY) {
    process.stderr.write(`${inert(message)}\n`);
    return;
  }
  spinner ??= import("yocto-spinner").then(({ default: create }) => create({ handleSignals: false }).start());
  spinner.then((started) => {
    if (kind === "finding") started.stop(inert(message)).start();
    else started.text = inert(message);
  });
};

export async function stopProgress(): Promise<void> {
  const running = spinner;
  spinner = undefined;
  lastProgress = "";
  (await running)?.stop();
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

export function printError({ message, hint }: Notice): void {
  process.stderr.write(
    `${paint(["red", "bold"], "error:", process.stderr)} ${inert(message)}\n${paint("dim", `hint: ${inert(hint)}`, process.stderr)}\n`,
  );
}

/** Undefined if the person leaves with Ctrl-C or Ctrl-D. */
export async function askPerson(question: string): Promise<string | undefined> {
  await stopProgress();
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.on("close", () => resolve(undefined)).on("SIGINT", () => terminal.close());
    terminal.question(question, (answer) => {
      resolve(answer.trim());
      terminal.close();
    });
  });
}
