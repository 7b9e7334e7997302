// A running evaluator. It stays between requests, since loading a large project takes longer than calling it.
//
// It is given the copy's root and a folder. Each line of its input names a request in that folder. It writes the
// answers beside that, to NAME.answers, and then prints a line with the exit code of the process that gave them.
import { randomUUID } from "node:crypto";
import { PassThrough } from "node:stream";
import { byLine } from "../../../project/results/reports.js";
import type { Session } from "../../../project/runner.js";
import { INSIDE } from "../../../sandbox/sandbox.js";

export class Evaluator {
  private readonly input = new PassThrough();
  private readonly ended: Promise<void>;
  private onCode?: (code: string) => void;
  hasEnded = false;

  /** `seed` sets the order of hash tables, where the language leaves that to chance. */
  constructor(
    private readonly session: Session,
    command: readonly string[],
    readonly seed: number,
  ) {
    const options = {
      env: { REPOPILOT_SEED: String(seed) },
      input: this.input,
      onStdout: byLine((line) => this.onCode?.(line)),
    };
    this.ended = session.exec([...command, INSIDE.source, INSIDE.output], options).then(() => {
      this.hasEnded = true;
    });
    // A cancelled session is reported to whoever asks next.
    this.ended.catch(() => {});
  }

  /** `isWhole` is false if a program ended its process. */
  async ask(request: unknown): Promise<{ lines: string[]; isWhole: boolean }> {
    const name = randomUUID();
    const path = await this.session.write(name, JSON.stringify(request));
    const answered = new Promise<string>((resolve) => {
      this.onCode = resolve;
    });
    this.input.write(`${name}\n`);
    const code = await Promise.race([answered, this.ended]);
    return { lines: (await this.session.read(`${path}.answers`))?.split("\n") ?? [], isWhole: code === "0" };
  }

  async end(): Promise<void> {
    this.input.end();
    await this.ended;
  }
}
