// Choices among lists that may be empty.
import fc, { type Arbitrary } from "fast-check";

export function among<T>(items: readonly T[]): Arbitrary<T> | undefined {
  return items.length > 0 ? fc.nat(items.length - 1).map((index) => items[index] as T) : undefined;
}

/** At least one of the choices must be there. */
export function weighted<T>(...choices: (readonly [weight: number, Arbitrary<T> | undefined])[]): Arbitrary<T> {
  return fc.oneof(...choices.flatMap(([weight, arbitrary]) => (arbitrary ? [{ weight, arbitrary }] : [])));
}
