// A call as source code.
import type { BehaviourRules } from "../../../project/behaviour.js";
import { type Call, importsOf, isCode, type Value } from "../../../project/values.js";
import { type Program, RESULT } from "./evaluate.js";

const SUBJECT = "subject";

const canChange = (value: Value) => typeof value === "object" && value !== null && !isCode(value);

/** With a variable for each value that the call could change, unless `keeps` says which. */
export function programOf(rules: BehaviourRules, call: Call, keeps: (name: string) => boolean = () => true): Program {
  const [setup, watch]: [string[], string[]] = [[], []];
  const bound = (name: string, value: Value): Value => {
    setup.push(rules.binding(name, rules.sourceOf(value)));
    watch.push(name);
    return { code: name };
  };
  const { earlier = [] } = call;
  const isBound = (name: string, value: Value) => canChange(value) && keeps(name);
  const on =
    call.on !== undefined && (earlier.length > 0 || isBound(SUBJECT, call.on)) ? bound(SUBJECT, call.on) : call.on;
  setup.push(...earlier.map((each) => rules.sourceOf({ ...each, on })));
  const args = call.args?.map((argument, index) => {
    const name = `arg${index + 1}`;
    return !argument.isOmitted && isBound(name, argument.value)
      ? { ...argument, value: bound(name, argument.value) }
      : argument;
  });
  return { imports: importsOf(call), setup, expression: rules.sourceOf({ ...call, on, args }), watch };
}

/** The shortest program whose own result is this view of the call. */
export function programOfView(rules: BehaviourRules, call: Call, view: string): Program {
  const isOfResult = view.includes(RESULT);
  const { imports, setup, expression } = programOf(rules, call, (name) => !isOfResult && view.includes(name));
  return isOfResult
    ? { imports, setup, expression: view.replace(RESULT, () => expression), watch: [] }
    : { imports, setup: [...setup, expression], expression: view, watch: [] };
}

export function textOf({ setup, expression }: Program): string {
  return [...setup, expression].join("\n");
}
