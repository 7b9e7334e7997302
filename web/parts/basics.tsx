import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { hasCode, UserError } from "../../src/core/errors.js";
import { fromNow } from "../format.js";
import type { Tone, Wording } from "../words.js";
import { Icon } from "./icon.js";

export function Badge({ label, tone }: Wording) {
  return <span className={`badge ${tone}`}>{label}</span>;
}

export function Mark({ tone }: { tone: Tone }) {
  return (
    <span className={`mark ${tone}`}>
      <Icon name={tone} />
    </span>
  );
}

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {fromNow(at)}
    </time>
  );
}

/** Messages set commands and names between backticks. That is the only markup that the page reads. */
export function Prose({ text }: { text: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a text have no other identity
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function Failure({ error }: { error: Error | null }) {
  if (!error) return null;
  return (
    <div className="callout bad" role="alert">
      <strong>
        <Prose text={error.message} />
      </strong>
      {error instanceof UserError && (
        <span>
          <Prose text={error.hint} />
        </span>
      )}
    </div>
  );
}

export function Output({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <pre className="output" tabIndex={0}>
      {text}
    </pre>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

/** What is known stays on show when a later look fails. That the server is away is said once, by the shell. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children(data: T): ReactNode }) {
  return (
    <>
      <Failure error={hasCode(query.error, "offline") ? null : query.error} />
      {query.isLoading && (
        <div className="empty loading" role="status" aria-label="Loading">
          <Icon name="busy" />
        </div>
      )}
      {query.data !== undefined && children(query.data)}
    </>
  );
}

export function Heading({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="heading">
      <title>{`${title} · RepoPilot`}</title>
      <h1>{title}</h1>
      {children}
    </header>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: ReadonlyArray<readonly [value: NoInfer<T>, label: string]>;
  onChange(value: NoInfer<T>): void;
}

export function Choice<T extends string | number>({ label, value, options, onChange }: ChoiceProps<T>) {
  return (
    <fieldset className="choice" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}
