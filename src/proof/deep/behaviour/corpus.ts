// The calls that are worth varying further, by the statements that they run.
import type { Call } from "../../../project/values.js";

const MOST_PER_PLACE = 12;

export class Corpus {
  private readonly byPlace = new Map<number, Call[]>();
  private readonly paths = new Set<string>();

  /** A call is kept only if no earlier one ran the very same statements. */
  add(call: Call, places: readonly number[]): void {
    const path = places.toSorted().join();
    if (this.paths.has(path)) return;
    this.paths.add(path);
    for (const place of places) {
      const calls = this.byPlace.get(place) ?? [];
      if (calls.length < MOST_PER_PLACE) this.byPlace.set(place, [...calls, call]);
    }
  }

  /** The calls of each such place that some call has come to. */
  callsAt(isWanted: (place: number) => boolean): Call[][] {
    return [...this.byPlace].flatMap(([place, calls]) => (isWanted(place) ? [calls] : []));
  }
}
