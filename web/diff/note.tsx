import { Badge, Prose } from "../parts/basics.js";
import type { Remark } from "./remarks.js";
import { useSeekable } from "./seek.js";

export function Note({ id, label, tone, message }: Remark) {
  return (
    <div className={`note ${tone}`} tabIndex={-1} ref={useSeekable<HTMLDivElement>(id, "center")}>
      <Badge label={label} tone={tone} />
      <span>
        <Prose text={message} />
      </span>
    </div>
  );
}
