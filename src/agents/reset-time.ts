import { parseDate } from "chrono-node/en";

const MINUTE_MS = 60_000;
const RESET = /\b(?:resets?|try again|retry)\s+(?:(in|after)|at|on)?\s*([^()\n·]{1,60})(?:\(([\w/+-]+)\))?/gi;

/** Minutes east of UTC. Undefined for a zone that does not exist. */
function offsetOf(timeZone: string, at: Date): number | undefined {
  try {
    const name = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }).format(at);
    const [, sign = "+", hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)$/.exec(name) ?? [];
    return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  } catch {
    return undefined;
  }
}

/** A clock shows no seconds, so the minute that it names may have begun already, and the limit may last to its end. */
function clockTime(text: string, zone: string, now: Date): Date | undefined {
  const instant = new Date(now.getTime() - MINUTE_MS);
  const inZoneAsOf = (date: Date) => {
    const timezone = offsetOf(zone, date);
    return timezone === undefined ? null : parseDate(text, { instant, timezone }, { forwardDate: true });
  };
  // The zone's clocks may change before the reset.
  const rough = inZoneAsOf(now);
  const exact = rough && inZoneAsOf(rough);
  return exact ? new Date(exact.getTime() + MINUTE_MS) : undefined;
}

/** When a provider's message says that its limit ends. A time without a zone is UTC, which is the agents' zone. */
export function resetTime(message: string, now: Date): Date | undefined {
  for (const [, isDelay, text = "", zone = "UTC"] of message.matchAll(RESET)) {
    const time = isDelay ? parseDate(`in ${text}`, now) : clockTime(text, zone, now);
    if (time) return time;
  }
  return undefined;
}
