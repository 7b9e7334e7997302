import { memo } from "react";
import { tokensOf } from "./tokens.js";

interface CodeProps {
  path: string;
  text: string;
  /** The line to mark differences from. */
  other?: string;
  lacksNewline?: boolean;
}

export const Code = memo(({ path, text, other, lacksNewline }: CodeProps) => (
  <code>
    {tokensOf(path, text, other).map(({ start, text, className }) =>
      className ? (
        <span key={start} className={className}>
          {text}
        </span>
      ) : (
        text
      ),
    )}
    {lacksNewline && <span className="no-newline">no newline</span>}
  </code>
));
