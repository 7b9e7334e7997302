// Which version to take. Nothing here reads the machine.
import coerce from "semver/functions/coerce.js";
import satisfies from "semver/functions/satisfies.js";
import minVersion from "semver/ranges/min-version.js";
import validRange from "semver/ranges/valid.js";
import type { Requirement, TestedVersions, Tool } from "./tool.js";

/** A range that cannot be read rules nothing out, as in npm. */
export function requirement(range: string | undefined, source: string, preferred?: boolean): Requirement[] {
  const text = range?.trim();
  return text && (validRange(text) ?? "*") !== "*" ? [{ range: text, source, ...(preferred && { preferred }) }] : [];
}

/** A version file's `22.11.0` asks for that release, and is content with another of its series. */
export function pin(version: string | undefined, source: string, seriesParts: number): Requirement[] {
  const series = version && seriesOf(version, seriesParts);
  return [...requirement(series, source), ...(series === version ? [] : requirement(version, source, true))];
}

export function seriesOf(version: string, parts: number): string {
  return version.split(".", parts).join(".");
}

export function meets(version: string, requirements: readonly Requirement[]): boolean {
  const plain = coerce(version);
  return plain !== null && requirements.every(({ range }) => satisfies(plain, range));
}

export function binding(requirements: readonly Requirement[]): Requirement[] {
  return requirements.filter(({ preferred }) => !preferred);
}

/** CI's series are preferred. Unless `isSettled`, no older one will do, since nothing shows that the code runs on it. */
export function fromTested(tested: TestedVersions[string] | undefined, isSettled: boolean): Requirement[] {
  if (!tested) return [];
  const { series, source } = tested;
  return [
    ...(isSettled ? [] : requirement(`>=${series.at(-1)}`, source)),
    ...requirement(series.join(" || "), source, true),
  ];
}

export function newestFirst(a: string, b: string): number {
  return b.localeCompare(a, "en", { numeric: true });
}

/** The first of `versions` that meets the requirements, with as many of the preferred ones as can be had, in order. */
export function firstFitting(versions: readonly string[], requirements: readonly Requirement[]): string | undefined {
  let left = versions.filter((version) => meets(version, binding(requirements)));
  for (const each of requirements) {
    const narrowed = left.filter((version) => meets(version, [each]));
    if (narrowed.length > 0) left = narrowed;
  }
  return left[0];
}

/** Of the versions on offer, the newest release of the best series that fits. */
export function versionToInstall(
  offered: readonly string[],
  requirements: readonly Requirement[],
  series: readonly string[] = [],
): string | undefined {
  const releases = offered.filter((version) => /^\d+(\.\d+)*$/.test(version)).sort(newestFirst);
  const inSeries = series.flatMap((each) => releases.filter((version) => `${version}.`.startsWith(`${each}.`)));
  return firstFitting([...inSeries, ...releases], requirements);
}

/** A version that would fit, where there is no list to choose from. */
export function likelyVersion(
  requirements: readonly Requirement[],
  series: readonly string[] = [],
): string | undefined {
  const lowest = requirements.flatMap(({ range }) =>
    range.split("||").flatMap((part) => minVersion(part)?.version ?? []),
  );
  // A series stands for its latest release.
  const found = firstFitting([...series.map((each) => `${each}.999`), ...lowest], requirements);
  return found?.replace(/\.999$|(\.0)+$/, "");
}

/** The newest series that was common at that time and that the project allows, or else the nearest after it. */
export function ofItsTime(
  { commonSince = [] }: Tool,
  asOf: string,
  requirements: readonly Requirement[],
): Requirement[] {
  const [before, after] = [
    commonSince.filter(([, date]) => date <= asOf),
    commonSince.filter(([, date]) => date > asOf),
  ];
  return [...before, ...after.toReversed()]
    .flatMap(([series]) => requirement(series, "the base's date"))
    .filter((each) => likelyVersion([...requirements, each]))
    .slice(0, 1);
}

export function describeRequirements(requirements: readonly Requirement[]): string {
  return requirements.map(({ range, source }) => `${range} (${source})`).join(" and ");
}
