import type { ReactNode } from "react";
import { Icon } from "./icon.js";

/** Gives a field's text, or undefined if it is blank. */
export type ReadField = (name: string) => string | undefined;

interface FormProps {
  className?: string;
  onSubmit(field: ReadField, form: HTMLFormElement): void;
  children: ReactNode;
}

export function Form({ className, onSubmit, children }: FormProps) {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        const text = (name: string) => String(data.get(name) ?? "");
        onSubmit((name) => (text(name).trim() ? text(name) : undefined), event.currentTarget);
      }}
    >
      {children}
    </form>
  );
}

export function Field({ label, help, children }: { label: string; help?: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label className="field">
      <span>{label}</span>
      {children}
      {help && <small>{help}</small>}
    </label>
  );
}

export function Submit({ isBusy = false, children }: { isBusy?: boolean; children: ReactNode }) {
  return (
    <button type="submit" className="button primary" disabled={isBusy}>
      {isBusy && <Icon name="busy" />}
      {children}
    </button>
  );
}
