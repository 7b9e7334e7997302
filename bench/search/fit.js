// Fits weights, none below zero, so that each changed file beats the task's other source files under a softmax.
const STEPS = 150;
const RATE = 0.1;
/** Spreads weight over signals that agree, which holds up better on text of another kind. */
const DECAY = 0.003;

const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);

function exampleOf({ files, candidates }, names) {
  const source = candidates.filter(({ role }) => role === "source");
  const rowsOf = (isChanged) =>
    source
      .filter(({ path }) => files.includes(path) === isChanged)
      .map(({ signals }) => names.map((name) => signals[name]));
  return { changed: rowsOf(true), others: rowsOf(false) };
}

function addSlope(slope, weights, { changed, others }) {
  const odds = others.map((row) => Math.exp(dot(row, weights)));
  const total = odds.reduce((sum, each) => sum + each, 0);
  const pull = weights.map((_, at) => others.reduce((sum, row, other) => sum + odds[other] * row[at], 0));
  for (const row of changed) {
    const scale = 1 / (total + Math.exp(dot(row, weights))) / Math.sqrt(changed.length);
    for (const [at, value] of row.entries()) slope[at] += scale * (pull[at] - total * value);
  }
}

/** By Adam's gradient descent. */
export function fitWeights(tasks, names) {
  const examples = tasks.map((task) => exampleOf(task, names)).filter(({ changed }) => changed.length > 0);
  const [weights, drift, spread] = [1, 0, 0].map((start) => names.map(() => start));
  for (let step = 1; step <= STEPS; step++) {
    const slope = weights.map((weight) => 2 * DECAY * weight * examples.length);
    for (const example of examples) addSlope(slope, weights, example);
    for (const [at, value] of slope.entries()) {
      drift[at] += 0.1 * (value - drift[at]);
      spread[at] += Math.max(0.001, 1 / step) * (value ** 2 - spread[at]);
      weights[at] = Math.max(0, weights[at] - (RATE * drift[at]) / Math.sqrt(spread[at]));
    }
  }
  return Object.fromEntries(names.map((name, at) => [name, Number(weights[at].toFixed(1))]));
}
