/** Takes the reports of supervise.sh, each a marker and a line, out of a stream whose chunks may end anywhere. */
export function reportFilter(
  marker: string,
  onOutput: (chunk: Buffer) => void,
  onReport: (report: string) => void,
): (chunk: Buffer) => void {
  const start = Buffer.from(`\x01${marker}`);
  let held: Buffer = Buffer.alloc(0);
  return (chunk) => {
    let rest = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (let at = rest.indexOf(start); at !== -1; at = rest.indexOf(start)) {
      onOutput(rest.subarray(0, at));
      const end = rest.indexOf("\n", at);
      if (end === -1) {
        held = rest.subarray(at);
        return;
      }
      onReport(rest.toString("latin1", at + start.length, end));
      rest = rest.subarray(end + 1);
    }
    const last = rest.lastIndexOf(1);
    const mayStart = last !== -1 && start.subarray(0, rest.length - last).equals(rest.subarray(last));
    const cut = mayStart ? last : rest.length;
    held = rest.subarray(cut);
    onOutput(rest.subarray(0, cut));
  };
}
