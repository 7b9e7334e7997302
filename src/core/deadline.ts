/**
 * A signal that aborts after so long, or with any of the others. Node 20 collects an `AbortSignal.timeout` that only
 * `AbortSignal.any` holds, and it then never fires.
 */
export function deadlineIn(seconds: number, ...others: (AbortSignal | undefined)[]): AbortSignal {
  const timeout = AbortSignal.timeout(Math.ceil(seconds * 1000));
  // A signal with a listener is kept.
  timeout.addEventListener("abort", () => {}, { once: true });
  return AbortSignal.any([timeout, ...others.filter((signal) => signal !== undefined)]);
}
