// When no limit is stated, a suite has as long as its baseline's time and its own progress give it.
import type { SuiteProgress } from "../project/results/progress.js";
import { DEFAULT_LIMITS } from "../sandbox/sandbox.js";

export const LONGEST_SECONDS = 6 * 3600;
const USUAL_MS = DEFAULT_LIMITS.seconds * 1000;
const SHORTEST_HANG_MS = 60_000;

export interface Timing {
  elapsedMs: number;
  /** Since a test last began or ended or, where the runner does not tell, since it last printed. */
  quietMs: number;
  /** Left out until the baseline has ended. */
  baselineMs?: number;
  /** A test is running that the baseline has run too. */
  isInKnownTest: boolean;
}

export function isOverdue({ elapsedMs, quietMs, baselineMs, isInKnownTest }: Timing): boolean {
  if (baselineMs === undefined) return quietMs > USUAL_MS;
  if (isInKnownTest && quietMs > Math.max(SHORTEST_HANG_MS, 2 * baselineMs)) return true;
  return elapsedMs > Math.max(USUAL_MS, 5 * baselineMs);
}

/** What a proof knows of one of its suites while that runs. */
export interface Expectation {
  baselineMs?(): number | undefined;
  /** The suite has the base's tests and no others. */
  hasBaseTests?: boolean;
  /** Another suite's end has made this one pointless. */
  isAbandoned?(): boolean;
  onProgress?(progress: SuiteProgress, elapsedMs: number): void;
}

/** Follows one session. */
export class SuiteClock {
  progress?: SuiteProgress;
  private readonly started = performance.now();
  private changed = this.started;
  private outputBytes = 0;

  constructor(private readonly expected: Expectation) {}

  note(progress: SuiteProgress | undefined): void {
    if (!progress || JSON.stringify(progress) === JSON.stringify(this.progress)) return;
    this.progress = progress;
    this.changed = performance.now();
    this.expected.onProgress?.(progress, this.changed - this.started);
  }

  isOverdue(outputBytes: number): boolean {
    const now = performance.now();
    const isInTest = Boolean(this.progress?.running.length);
    if (!isInTest && outputBytes > this.outputBytes) this.changed = now;
    this.outputBytes = outputBytes;
    return (
      this.expected.isAbandoned?.() ||
      isOverdue({
        elapsedMs: now - this.started,
        quietMs: now - this.changed,
        baselineMs: this.expected.baselineMs?.(),
        isInKnownTest: isInTest && Boolean(this.expected.hasBaseTests),
      })
    );
  }
}
