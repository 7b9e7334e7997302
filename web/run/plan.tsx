import { unique } from "../../src/core/collections.js";
import type { Run } from "../api/types.js";
import { Prose } from "../parts/basics.js";

function Points({ title, points }: { title: string; points: string[] }) {
  if (points.length === 0) return null;
  return (
    <section className="group">
      <h2>{title}</h2>
      <ul className="card rows">
        {unique(points).map((point) => (
          <li key={point} className="row">
            <p>
              <Prose text={point} />
            </p>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Plan({ run: { plan, attempts } }: { run: Run }) {
  if (!plan) return null;
  const analysis = attempts.findLast((attempt) => attempt.analysis)?.analysis;
  return (
    <>
      <Points title="The agent's reading" points={analysis ? [analysis.summary, ...analysis.changes] : []} />
      <section className="group">
        <h2>Where the task probably lives</h2>
        <ul className="card rows">
          {plan.files.length === 0 && <li className="row muted">No file matches the task.</li>}
          {plan.files.map(({ path, reasons }) => (
            <li key={path} className="row">
              <span className="row-text">
                <strong className="code">{path}</strong>
                <small>{reasons.join(" · ")}</small>
              </span>
            </li>
          ))}
        </ul>
      </section>
      <Points title="Unknown" points={[...plan.unknowns, ...(analysis?.uncertainties ?? [])]} />
    </>
  );
}
