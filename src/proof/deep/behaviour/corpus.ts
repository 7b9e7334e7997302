// The calls that are worth varying further, by the statements that they run.
import type { Call } from "../../../project/values.js";

const MOST_PER_PLACE = 8;

/** The smallest calls that have come to one statement, and how many have in all. */
export interface Visitors {
  calls: Call[];
  count: number;
}

interface Entry {
  call: Call;
  size: number;
  path: string;
}

export class Corpus {
  private readonly byPlace = new Map<number, { entries: Entry[]; count: number }>();

  /** Of calls that run the very same statements, only the smallest is kept: in a large one, few variations matter. */
  add({ call, size }: { call: Call; size: number }, places: readonly number[]): void {
    const path = places.toSorted().join();
    for (const place of places) {
      const { entries = [], count = 0 } = this.byPlace.get(place) ?? {};
      const alike = entries.find((each) => each.path === path);
      const kept =
        alike && alike.size <= size ? entries : [...entries.filter((each) => each !== alike), { call, size, path }];
      this.byPlace.set(place, {
        entries: kept.sort((a, b) => a.size - b.size).slice(0, MOST_PER_PLACE),
        count: count + 1,
      });
    }
  }

  /** Of each such place that some call has come to. */
  visitorsAt(isWanted: (place: number) => boolean): Visitors[] {
    return [...this.byPlace].flatMap(([place, { entries, count }]) =>
      isWanted(place) ? [{ calls: entries.map(({ call }) => call), count }] : [],
    );
  }
}
