import type { ComponentProps } from "react";
import { Icon } from "./icon.js";

interface ButtonProps extends Omit<ComponentProps<"button">, "disabled"> {
  isBusy?: boolean;
  isOff?: boolean;
  /** Whether a double click counts twice, as it should for turning pages. */
  repeats?: boolean;
}

/**
 * It is never `disabled`, which would drop the keyboard's focus. The second half of a double click does nothing, on
 * whichever button has come under the pointer by then.
 */
export function Button({ isBusy, isOff = isBusy, repeats, onClick, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className="button"
      aria-disabled={isOff}
      onClick={(event) => (isOff || (event.detail > 1 && !repeats) ? event.preventDefault() : onClick?.(event))}
      {...rest}
    >
      {isBusy && <Icon name="busy" />}
      {children}
    </button>
  );
}
