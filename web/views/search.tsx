import { skipToken, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { SYMBOL_KINDS } from "../../src/core/plan.js";
import { get } from "../api/client.js";
import type { Repository, SearchAnswer } from "../api/types.js";
import { Code } from "../diff/code.js";
import { Badge, Empty, Heading, Loaded, Prose } from "../parts/basics.js";
import { Field, Form, type ReadField, Submit } from "../parts/form.js";
import { InRepository } from "../parts/repository-picker.js";

function Result({ path, symbol, kind, start_line, reasons, preview }: SearchAnswer["results"][number]) {
  const lines = preview.split("\n").map((text, index) => ({ text, number: start_line + index }));
  return (
    <li className="card file result">
      <header>
        <strong>{symbol || path}</strong>
        <Badge label={kind.replace("_", " ")} tone="plain" />
        <span className="place">
          {path}:{start_line}
        </span>
      </header>
      {lines.map(({ text, number }) => (
        <div key={number} className="line single">
          <span className="number">{number}</span>
          <Code path={path} text={text} />
        </div>
      ))}
      <footer>{reasons.join(" · ")}</footer>
    </li>
  );
}

function Searcher({ repository, picker }: { repository: Repository; picker: ReactNode }) {
  const [asked, setAsked] = useState("");
  const path = `/repositories/${repository.id}/search?${asked}`;
  const found = useQuery({ queryKey: [path], queryFn: asked ? () => get<SearchAnswer>(path) : skipToken });
  const submit = (field: ReadField) => {
    const given = ["q", "file_path", "symbol_type"].map((name) => [name, field(name)?.trim() ?? ""]);
    setAsked(String(new URLSearchParams(given.filter(([, value]) => value))));
  };
  return (
    <>
      <Form className="card stack" onSubmit={submit}>
        <div className="inline">
          <Field label="What are you looking for?">
            <input name="q" type="search" required placeholder="A name, an error, or what the code does" />
          </Field>
          <Submit>Search</Submit>
        </div>
        <div className="inline filters">
          {picker}
          <Field label="In path">
            <input name="file_path" placeholder="Anywhere" spellCheck={false} />
          </Field>
          <Field label="Kind">
            <select name="symbol_type">
              <option value="">Any</option>
              {SYMBOL_KINDS.map((kind) => (
                <option key={kind} value={kind}>
                  {kind.replace("_", " ")}
                </option>
              ))}
            </select>
          </Field>
        </div>
      </Form>
      <Loaded query={found}>
        {({ results, warnings }) => (
          <>
            {warnings.map(({ code, message, hint }) => (
              <small key={code}>
                <Prose text={`${message} ${hint}`} />
              </small>
            ))}
            {results.length === 0 && <Empty title="Nothing matches." />}
            <ol className="stack" aria-label="Results">
              {results.map((result) => (
                <Result key={`${result.path}:${result.start_line}:${result.symbol}`} {...result} />
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </>
  );
}

export function Search() {
  return (
    <div className="page">
      <Heading title="Search" />
      <InRepository>{(repository, picker) => <Searcher repository={repository} picker={picker} />}</InRepository>
    </div>
  );
}
