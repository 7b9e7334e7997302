// Reads a run when given its ID, and decides on it when told to. Two of these have both seen the run waiting.
import { createInterface } from "node:readline";
import { approve, reject } from "../../dist/run/decisions.js";
import { Store } from "../../dist/store/store.js";

const [location, decision] = process.argv.slice(2);
const store = await Store.open(location);
let seen;
for await (const line of createInterface(process.stdin)) {
  if (line === "decide") {
    console.log(
      await { approve, reject }[decision](store, seen, {}).then(
        () => "won",
        (error) => error.code,
      ),
    );
  } else {
    seen = await store.runs.get(line);
    console.log("read");
  }
}
