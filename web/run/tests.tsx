import { useDeferredValue, useMemo, useState } from "react";
import { useEvidence } from "../api/queries.js";
import type { Attempt, TestRow } from "../api/types.js";
import { counted } from "../format.js";
import { Badge, Empty, Loaded, Output } from "../parts/basics.js";
import { Button } from "../parts/button.js";
import { Icon } from "../parts/icon.js";
import { useKept } from "../tab-state.js";
import type { Tone, Wording } from "../words.js";

const ROWS_PER_PAGE = 100;

const CHANGES: Record<TestRow["change"], Wording | undefined> = {
  broken: { label: "Broken", tone: "bad" },
  rewritten: { label: "Rewritten", tone: "warn" },
  fixed: { label: "Fixed", tone: "good" },
  flaky: { label: "Flaky", tone: "warn" },
  pre_existing: { label: "Failing before", tone: "warn" },
  changed: { label: "Changed", tone: "plain" },
  none: undefined,
};

const TONES: Record<TestRow["base"], Tone> = { passed: "good", failed: "bad", skipped: "plain", missing: "plain" };

function Outcome({ outcome }: { outcome: TestRow["base"] }) {
  return (
    <td className={`outcome ${TONES[outcome]}`}>
      <Icon name={TONES[outcome]} />
      <span>{outcome === "missing" ? "absent" : outcome}</span>
    </td>
  );
}

function Row({ id, file, change, base, patch, base_message, patch_message }: TestRow) {
  const [isOpen, setOpen] = useState(change === "broken");
  const outputs = Object.entries({ "With the patch": patch_message, "On the base": base_message }).filter(
    ([, text]) => text,
  );
  const [wording, name] = [CHANGES[change], id.startsWith(`${file}::`) ? id.slice(file.length + 2) : id];
  const title = (
    <>
      <span>{name}</span> {wording && <Badge {...wording} />} {name !== id && <small>{file}</small>}
    </>
  );
  return (
    <tbody>
      <tr>
        <th scope="row">
          {outputs.length === 0 ? (
            title
          ) : (
            <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
              <Icon name="chevron" />
              {title}
            </button>
          )}
        </th>
        <Outcome outcome={base} />
        <Outcome outcome={patch} />
      </tr>
      {isOpen &&
        outputs.map(([side, text]) => (
          <tr key={side}>
            <td colSpan={3} className="test-output">
              <small>{side}</small>
              <Output text={text ?? ""} />
            </td>
          </tr>
        ))}
    </tbody>
  );
}

function Table({ name, tests }: { name: string; tests: TestRow[] }) {
  const [{ typed, page }, setView] = useKept(`tests.${name}`, { typed: "", page: 0 });
  const wanted = useDeferredValue(typed.trim().toLowerCase());
  const rows = useMemo(() => tests.filter(({ id }) => id.toLowerCase().includes(wanted)), [tests, wanted]);
  const [first, end] = [page * ROWS_PER_PAGE, Math.min(rows.length, (page + 1) * ROWS_PER_PAGE)];
  const turn = (label: string, by: number, isLast: boolean) => (
    <Button repeats isOff={isLast} onClick={() => setView({ typed, page: page + by })}>
      {label}
    </Button>
  );
  return (
    <>
      <div className="toolbar">
        <input
          type="search"
          aria-label="Filter tests"
          placeholder="Filter tests"
          value={typed}
          onChange={({ target }) => setView({ typed: target.value, page: 0 })}
        />
        <small role="status">
          {rows.length > ROWS_PER_PAGE && `${counted(first + 1)}–${counted(end)} of `}
          {counted(rows.length)} {rows.length === 1 ? "test" : "tests"}
        </small>
        {rows.length > ROWS_PER_PAGE && (
          <span className="buttons">
            {turn("Previous", -1, page === 0)}
            {turn("Next", 1, end === rows.length)}
          </span>
        )}
      </div>
      <div className="card tests">
        <table>
          <thead>
            <tr>
              <th scope="col">Test</th>
              <th scope="col">Base</th>
              <th scope="col">Patch</th>
            </tr>
          </thead>
          {rows.slice(first, end).map((row) => (
            <Row key={row.id} {...row} />
          ))}
        </table>
      </div>
    </>
  );
}

export function Tests({ attempt }: { attempt: Attempt }) {
  return (
    <Loaded query={useEvidence<{ tests: TestRow[] }>(attempt, "tests")}>
      {({ tests }) =>
        tests.length > 0 ? (
          <Table name={`${attempt.run_id}.${attempt.number}`} tests={tests} />
        ) : (
          <Empty title="No test has run with this patch." />
        )
      }
    </Loaded>
  );
}
