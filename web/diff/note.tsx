import { Badge, Prose } from "../parts/basics.js";
import type { Remark } from "./remarks.js";

let sought: string | undefined;

function showIfSought(note: HTMLElement | null): void {
  if (!note || note.id !== sought) return;
  sought = undefined;
  note.closest("details")?.setAttribute("open", "");
  note.focus();
  note.scrollIntoView({ block: "center" });
}

/** Goes to a note: now if it is on the page, and otherwise when its diff has come. */
export function seekNote(id: string): void {
  sought = id;
  requestAnimationFrame(() => showIfSought(document.getElementById(id)));
}

export function Note({ id, label, tone, message }: Remark) {
  return (
    <div id={id} className={`note ${tone}`} tabIndex={-1} ref={showIfSought}>
      <Badge label={label} tone={tone} />
      <span>
        <Prose text={message} />
      </span>
    </div>
  );
}
