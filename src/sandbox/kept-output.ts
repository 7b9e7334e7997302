const KEPT_BYTES_AT_EACH_END = 256 * 1024;

/** Keeps the start and the end of a stream, in constant memory. */
export class KeptOutput {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private dropped = 0;

  add(chunk: Buffer): void {
    if (this.headBytes < KEPT_BYTES_AT_EACH_END) {
      this.head.push(chunk);
      this.headBytes += chunk.length;
      return;
    }
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    while (this.tailBytes - (this.tail[0]?.length ?? 0) >= KEPT_BYTES_AT_EACH_END) {
      const length = this.tail.shift()?.length ?? 0;
      this.tailBytes -= length;
      this.dropped += length;
    }
  }

  toString(): string {
    const gap = Buffer.from(this.dropped > 0 ? `\n[… ${this.dropped} bytes of output left out …]\n` : "");
    return Buffer.concat([...this.head, gap, ...this.tail]).toString();
  }
}
