import { useEvidence } from "../api/queries.js";
import type { Attempt, CheckLog, SuiteLog } from "../api/types.js";
import { duration } from "../format.js";
import { Empty, Loaded, Output } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";

const SUITES: Record<string, string> = {
  baseline: "base code, base tests",
  frozen: "patched code, base tests",
  proposed: "patched code, patched tests",
  control: "base code, patched tests",
};

interface Printed {
  name: string;
  about?: string;
  ending: string;
  command: string;
  log: string;
  isOpen: boolean;
}

function Log({ name, about, ending, command, log, isOpen }: Printed) {
  return (
    <details className="card file" open={isOpen}>
      <summary>
        <Icon name="chevron" />
        <strong>{name}</strong>
        <small>{about}</small>
        <small className="size">{ending}</small>
      </summary>
      <div className="hunk">{command}</div>
      <Output text={log.trimEnd() || "It printed nothing."} />
    </details>
  );
}

function Suite({ name, command, exit_code, duration_ms, log }: SuiteLog) {
  const ending = `exit ${exit_code} · ${duration(duration_ms / 1000)}`;
  return <Log {...{ name, ending, log }} about={SUITES[name]} command={command.join(" ")} isOpen={name === "frozen"} />;
}

function Check({ command, exit_code, base_exit_code, log }: CheckLog) {
  const ending = `exit ${exit_code}${base_exit_code === undefined ? "" : ` · ${base_exit_code} on the base`}`;
  return <Log {...{ ending, command, log }} name="check" about="patched code" isOpen={base_exit_code === 0} />;
}

export function Logs({ attempt }: { attempt: Attempt }) {
  return (
    <Loaded query={useEvidence<{ suites: SuiteLog[]; checks: CheckLog[] }>(attempt, "logs")}>
      {({ suites, checks }) =>
        suites.length === 0 ? (
          <Empty title="No suite has run with this patch." />
        ) : (
          [
            ...checks.map((check) => <Check key={`check ${check.command}`} {...check} />),
            ...suites.map((suite) => <Suite key={suite.name} {...suite} />),
          ]
        )
      }
    </Loaded>
  );
}
