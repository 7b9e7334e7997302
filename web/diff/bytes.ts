const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function utf8(bytes: Uint8Array): string | undefined {
  try {
    return strict.decode(bytes);
  } catch {
    return undefined;
  }
}

const lengthOfSequence = (first: number) => (first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4);

/** UTF-8, in which each stray byte becomes a lone surrogate, as in Python's `surrogateescape`. `visible` shows those. */
export function textOf(bytes: Uint8Array): string {
  const whole = utf8(bytes);
  if (whole !== undefined) return whole;
  let [text, plainFrom] = ["", 0];
  for (let at = 0; at < bytes.length; ) {
    const byte = bytes[at] ?? 0;
    const length = byte < 0x80 ? 1 : lengthOfSequence(byte);
    if (length === 1 || utf8(bytes.subarray(at, at + length)) !== undefined) at += length;
    else {
      text += strict.decode(bytes.subarray(plainFrom, at)) + String.fromCharCode(0xdc00 + byte);
      plainFrom = ++at;
    }
  }
  return text + strict.decode(bytes.subarray(plainFrom));
}
