import { type ComponentProps, createContext, type ReactNode, useContext } from "react";
import { FIELDS } from "../api/problems.js";
import { useKept } from "../tab-state.js";
import { Button } from "./button.js";

/** Gives a field's text, or undefined if it is blank. */
export type ReadField = (name: string) => string | undefined;

interface FormProps {
  /** The fields' values are kept under `name.field`, also while the form is not on show. */
  name: string;
  className?: string;
  onSubmit(field: ReadField): void;
  children: ReactNode;
}

const FormName = createContext("");

export function Form({ name, className, onSubmit, children }: FormProps) {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        const text = (field: string) => String(data.get(field) ?? "");
        onSubmit((field) => (text(field).trim() ? text(field) : undefined));
      }}
    >
      <FormName value={name}>{children}</FormName>
    </form>
  );
}

export function Field({ label, help, children }: { label: string; help?: string; children: ReactNode }) {
  return (
    <div className="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label>
        <span>{label}</span>
        {children}
      </label>
      {help && <small>{help}</small>}
    </div>
  );
}

interface Named {
  name: keyof typeof FIELDS;
  label?: string;
  help?: string;
  initial?: string;
}

function useControl({ name, initial = "" }: Named) {
  const [value, setValue] = useKept(`${useContext(FormName)}.${name}`, initial);
  return { value, onChange: ({ target }: { target: { value: string } }) => setValue(target.value) };
}

export function Input({ label, help, initial, ...rest }: Named & ComponentProps<"input">) {
  return (
    <Field label={label ?? FIELDS[rest.name]} help={help}>
      <input spellCheck={false} {...rest} {...useControl({ name: rest.name, initial })} />
    </Field>
  );
}

export function TextArea({ label = "", help, ...rest }: Named & ComponentProps<"textarea">) {
  const shown = label || FIELDS[rest.name];
  return (
    <Field label={shown} help={help}>
      <textarea aria-label={shown} {...rest} {...useControl(rest)} />
    </Field>
  );
}

export function Select({ name, children }: Named & { children: ReactNode }) {
  return (
    <Field label={FIELDS[name]}>
      <select name={name} {...useControl({ name })}>
        {children}
      </select>
    </Field>
  );
}

export function Checkbox({ name }: Named) {
  const [checked, setChecked] = useKept(`${useContext(FormName)}.${name}`, false);
  return (
    <label className="check">
      <input name={name} type="checkbox" checked={checked} onChange={({ target }) => setChecked(target.checked)} />
      {FIELDS[name]}
    </label>
  );
}

export function Submit({ isBusy, children }: { isBusy?: boolean; children: ReactNode }) {
  return (
    <Button type="submit" className="button primary" isBusy={isBusy}>
      {children}
    </Button>
  );
}
