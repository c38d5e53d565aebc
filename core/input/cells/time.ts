// The spellings of dates and times. The kernel has its own parser for them all, and is tested against this one.
import type { Settings } from "../../job/settings.ts";
import { END_SECOND, FIRST_SECOND, USUAL_CENTURY } from "./details.ts";

export type DateOrder = NonNullable<Settings["dateOrder"]>;

export interface Time {
  /** Since 1970, in UTC if it has a zone. */
  readonly seconds: number;
  readonly nanoseconds: number;
  readonly hasZone: boolean;
}

export const DAY_SECONDS = 86_400;

const MONTHS = "january february march april may june july august september october november december".split(" ");
const SHORT_OR_LONG_YEAR = String.raw`(?<year>\d{4}|\d\d)`;
const DATES = [
  String.raw`(?<year>\d{4})(?<gap>[-/.])(?<month>\d\d?)\k<gap>(?<day>\d\d?)`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`,
  String.raw`(?<first>\d\d?)(?<gap>[-/.])(?<second>\d\d?)\k<gap>${SHORT_OR_LONG_YEAR}`,
  String.raw`(?<day>\d\d?)[-/., ]{0,2}(?<name>[a-z]{3,9})[-/., ]{0,2}${SHORT_OR_LONG_YEAR}`,
  String.raw`(?<name>[a-z]{3,9})[-/., ]{0,2}(?<day>\d\d?)[-/., ]{1,2}${SHORT_OR_LONG_YEAR}`,
].map((date) => new RegExp(String.raw`^ *${date}(?!\d)(?<rest>.*?) *$`, "is"));

const FRACTION = String.raw`(?:[.,](?<fraction>\d{1,9})0*)?`;
/** After `UTC` or `GMT`, the hours may have one digit. */
const OFFSET = String.raw`(?:utc|gmt)?(?<sign>[-+])(?<zoneHour>\d\d|(?<=[ct].)\d(?!\d))(?::?(?<zoneMinute>\d\d))?`;
const ZONE = `(?: ?(?<zone>z|utc|gmt|${OFFSET}))?`;
const CLOCKS = [
  String.raw`(?:t|[ ,:]{1,2})(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)${FRACTION})?`,
  String.raw`t(?<hour>\d\d)(?<minute>\d\d)(?<second>\d\d)${FRACTION}`,
].map((clock) => new RegExp(`^${clock}(?: ?(?<half>[ap])m)?${ZONE}$`, "i"));

type Fields = Readonly<Record<string, string | undefined>>;

function fieldsOf(patterns: readonly RegExp[], text: string): Fields | undefined {
  for (const pattern of patterns) {
    const fields = pattern.exec(text)?.groups;
    if (fields) return fields;
  }
  return undefined;
}

function secondsOfDate(fields: Fields, order: DateOrder, century: number): number | undefined {
  const { year = "", month, day, first, second, name } = fields;
  const fullYear = year.length === 4 ? Number(year) : century + ((Number(year) + 100 - (century % 100)) % 100);
  const [orderedDay, orderedMonth] = order === "dmy" ? [first, second] : [second, first];
  const monthIndex = name
    ? MONTHS.findIndex((each) => each.startsWith(name.toLowerCase()))
    : Number(month ?? orderedMonth) - 1;
  const date = new Date(0);
  date.setUTCFullYear(fullYear, monthIndex, Number(day ?? orderedDay));
  return date.getUTCMonth() === monthIndex && date.getUTCFullYear() > 0 ? date.getTime() / 1000 : undefined;
}

function secondsOfClock({
  hour,
  minute,
  second = "0",
  half,
  sign = "+",
  zoneHour = "0",
  zoneMinute = "0",
}: Fields): number | undefined {
  const written = Number(hour);
  if (half ? written < 1 || written > 12 : written > 23) return undefined;
  if (Number(zoneHour) > 23 || [minute, second, zoneMinute].some((field) => Number(field) > 59)) return undefined;
  const hours = half ? (written % 12) + (half.toLowerCase() === "p" ? 12 : 0) : written;
  const offset = Number(`${sign}1`) * (Number(zoneHour) * 60 + Number(zoneMinute));
  return (hours * 60 + Number(minute) - offset) * 60 + Number(second);
}

/**
 * Returns undefined for a cell that is no time in this order.
 * @param century the first of the hundred years that a year of two digits can be
 */
export function readTime(cell: string, order: DateOrder, century = USUAL_CENTURY): Time | undefined {
  const date = fieldsOf(DATES, cell);
  const clock = date?.rest ? fieldsOf(CLOCKS, date.rest) : { hour: "0", minute: "0" };
  if (date === undefined || clock === undefined) return undefined;
  const [midnight, sinceMidnight] = [secondsOfDate(date, order, century), secondsOfClock(clock)];
  if (midnight === undefined || sinceMidnight === undefined) return undefined;
  const seconds = midnight + sinceMidnight;
  if (seconds < FIRST_SECOND || seconds >= END_SECOND) return undefined;
  const { fraction = "", zone }: Fields = clock;
  return { seconds, nanoseconds: Number(fraction.padEnd(9, "0")), hasZone: zone !== undefined };
}

/** How many digits of a second each unit has. */
export const EPOCH_PLACES = { s: 0, ms: 3, us: 6, ns: 9 } as const;
const COUNT = /^ *(-?)(\d{1,19})(?:[.,](\d{1,9})0*)? *$/;

/** Without `epoch`, a count has the unit in which it lies between 1973 and 2286, if there is one. */
function readCount(cell: string, epoch: Settings["epoch"]): Time | undefined {
  const [match, sign, whole = "", fraction = ""] = COUNT.exec(cell) ?? [];
  const bySize =
    sign || whole.startsWith("0") ? undefined : [0, 3, 6, 9].find((each) => [9, 10].includes(whole.length - each));
  const places = epoch ? EPOCH_PLACES[epoch] : bySize;
  if (match === undefined || places === undefined || BigInt(whole) >= 2n ** 63n) return undefined;
  if (/[1-9]/.test(fraction.slice(9 - places))) return undefined;
  const count = BigInt(sign + whole + fraction.padEnd(9, "0").slice(0, 9 - places));
  const nanoseconds = ((count % 1_000_000_000n) + 1_000_000_000n) % 1_000_000_000n;
  const seconds = Number((count - nanoseconds) / 1_000_000_000n);
  const isInRange = seconds >= FIRST_SECOND && seconds < END_SECOND;
  return isInRange ? { seconds, nanoseconds: Number(nanoseconds), hasZone: true } : undefined;
}

/** Reads a cell of a column that was asked to be timestamps, which may also be a count since 1970. */
export function readTimestamp(
  cell: string,
  order: DateOrder,
  { century, epoch }: { readonly century?: number | undefined; readonly epoch?: Settings["epoch"] },
): Time | undefined {
  return readCount(cell, epoch) ?? (epoch && COUNT.test(cell) ? undefined : readTime(cell, order, century));
}

export const isDate = ({ seconds, nanoseconds, hasZone }: Time): boolean =>
  seconds % DAY_SECONDS === 0 && nanoseconds === 0 && !hasZone;

/** The orders in which a column's dates may be written. */
export const ordersFor = (dateOrder: DateOrder | undefined): DateOrder[] => (dateOrder ? [dateOrder] : ["dmy", "mdy"]);

/** The letters that end a time, such as `CST`, if nothing else keeps it from being read. */
export function zoneAbbreviationIn(cell: string): string | undefined {
  const [, time = "", letters] = /^(.*:\d\d.*?) ?\b([A-Z]{2,5})$/.exec(cell.trim()) ?? [];
  const isTime = (text: string): boolean => ordersFor(undefined).some((order) => readTime(text, order));
  return isTime(time) && !isTime(cell) ? letters : undefined;
}
