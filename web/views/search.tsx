import { skipToken, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { SYMBOL_KINDS } from "../../src/core/plan.js";
import { get } from "../api/client.js";
import type { Repository, SearchAnswer } from "../api/types.js";
import { Code } from "../diff/code.js";
import { Badge, Empty, Heading, Loaded, Prose } from "../parts/basics.js";
import { Button } from "../parts/button.js";
import { Form, Input, type ReadField, Select, Submit } from "../parts/form.js";
import { InRepository } from "../parts/repository-picker.js";
import { useKept } from "../tab-state.js";

const STEP = 10;
const MOST = 100;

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
  const [{ asked, limit }, setSearch] = useKept("search", { asked: "", limit: STEP });
  const search = `/repositories/${repository.id}/search?${asked}`;
  const found = useQuery({
    queryKey: [search, limit],
    queryFn: asked ? () => get<SearchAnswer>(`${search}&limit=${limit}`) : skipToken,
    placeholderData: (earlier, query) => (query?.queryKey[0] === search ? earlier : undefined),
  });
  const submit = (field: ReadField) => {
    const given = ["file_path", "symbol_type"].map((name) => [name, field(name)?.trim() ?? ""]);
    const parameters = [["q", field("q")?.trim() ?? ""], ...given.filter(([, value]) => value)];
    const next = String(new URLSearchParams(parameters));
    if (next === asked) found.refetch();
    else setSearch({ asked: next, limit: STEP });
  };
  const count = found.data?.results.length ?? 0;
  const mayHaveMore = count === limit || found.isPlaceholderData;
  return (
    <>
      <Form name="search" className="card stack" onSubmit={submit}>
        <div className="inline">
          <Input name="q" type="search" required placeholder="A name, an error, or what the code does" />
          <Submit>Search</Submit>
        </div>
        <div className="inline filters">
          {picker}
          <Input name="file_path" placeholder="Anywhere" />
          <Select name="symbol_type">
            <option value="">Any</option>
            {SYMBOL_KINDS.map((kind) => (
              <option key={kind} value={kind}>
                {kind.replace("_", " ")}
              </option>
            ))}
          </Select>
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
            {(mayHaveMore || limit > STEP) && (
              <Button
                className="button more"
                isOff={!mayHaveMore || limit === MOST || found.isPlaceholderData}
                onClick={() => setSearch({ asked, limit: Math.min(MOST, limit + 2 * STEP) })}
              >
                {count === MOST
                  ? `These are the best ${MOST}. Narrow the search for others.`
                  : mayHaveMore
                    ? "Show more"
                    : "That is all"}
              </Button>
            )}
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
