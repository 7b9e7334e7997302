import { useEvidence } from "../api/queries.js";
import type { Attempt, SuiteLog } from "../api/types.js";
import { duration } from "../format.js";
import { Empty, Loaded } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";

const SUITES: Record<string, string> = {
  baseline: "base code, base tests",
  frozen: "patched code, base tests",
  proposed: "patched code, patched tests",
  control: "base code, patched tests",
};

function Suite({ name, command, exit_code, duration_ms, log }: SuiteLog) {
  return (
    <details className="card file" open={name === "frozen"}>
      <summary>
        <Icon name="chevron" />
        <strong>{name}</strong>
        <small>{SUITES[name]}</small>
        <small className="size">
          exit {exit_code} · {duration(duration_ms / 1000)}
        </small>
      </summary>
      <div className="hunk">{command.join(" ")}</div>
      <pre className="output">{log.trimEnd() || "It printed nothing."}</pre>
    </details>
  );
}

export function Logs({ attempt }: { attempt: Attempt }) {
  return (
    <Loaded query={useEvidence<{ suites: SuiteLog[] }>(attempt, "logs")}>
      {({ suites }) =>
        suites.length === 0 ? (
          <Empty title="No suite has run with this patch." />
        ) : (
          suites.map((suite) => <Suite key={suite.name} {...suite} />)
        )
      }
    </Loaded>
  );
}
