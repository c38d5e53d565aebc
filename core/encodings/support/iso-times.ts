// Writes stored times as ISO 8601, straight into bytes.
import type { TextCells } from "../../hdf5/read/cells.ts";
import { END_SECOND, FIRST_SECOND } from "../../input/cells/details.ts";
import { DAY_SECONDS } from "../../input/cells/time.ts";
import { missing } from "../../job/required.ts";

export interface TimeForm {
  /** Whether the counts are of days. Otherwise they are of seconds, divided into `places` decimal places. */
  readonly countsDays: boolean;
  readonly places: number;
  readonly isUtc: boolean;
}

/** The high half of the least int64, which NumPy reads as NaT. */
const GAP_HIGH = -(2 ** 31);
const ZERO = 0x30;
const DATE = "0000-00-00";
const AT = { year: 0, month: 5, day: 8, hour: 11, minute: 14, second: 17, fraction: 20 } as const;

function writeDigits(bytes: Buffer, at: number, digits: number, value: number): void {
  for (let place = at + digits - 1, left = value | 0; place >= at; place--) {
    const tens = (left / 10) | 0;
    bytes[place] = ZERO + left - 10 * tens;
    left = tens;
  }
}

/** The calendar repeats every 400 years. Counting years from March puts each leap day last. */
const CYCLE_DAYS = 146_097;
const DAYS_FROM_MARCH_OF_YEAR_0 = 719_468;

function writeDate(bytes: Buffer, at: number, daysSince1970: number): void {
  const days = (daysSince1970 + DAYS_FROM_MARCH_OF_YEAR_0) | 0;
  const century = ((4 * days + 3) / CYCLE_DAYS) | 0;
  const inCentury = days - ((CYCLE_DAYS * century) >> 2);
  const year = ((4 * inCentury + 3) / 1461) | 0;
  const inYear = inCentury - ((1461 * year) >> 2);
  // From March on, every five months have 153 days.
  const month = ((5 * inYear + 2) / 153) | 0;
  writeDigits(bytes, at + AT.year, 4, 100 * century + year + (month >= 10 ? 1 : 0));
  writeDigits(bytes, at + AT.month, 2, month >= 10 ? month - 9 : month + 3);
  writeDigits(bytes, at + AT.day, 2, inYear - (((153 * month + 2) / 5) | 0) + 1);
}

/**
 * Formats times. Counts of days are written as dates without a time, unless they are in UTC. A gap is empty.
 * Returns undefined if a time is outside the years 1 to 9999.
 * @param counts int64s
 */
export function isoCells(counts: ArrayBuffer, { countsDays, places, isUtc }: TimeForm): TextCells | undefined {
  const hasClock = !countsDays || isUtc;
  const blank = hasClock ? `${DATE}T00:00:00${places > 0 ? `.${"0".repeat(places)}` : ""}${isUtc ? "Z" : ""}` : DATE;
  const [halves, rows, perSecond] = [new Int32Array(counts), counts.byteLength / 8, 10 ** places];
  const [bytes, starts, ends] = [
    Buffer.alloc(rows * blank.length, blank),
    new Uint32Array(rows),
    new Uint32Array(rows),
  ];
  for (let row = 0, at = 0; row < rows; row++, at += blank.length) {
    const low = halves[2 * row] ?? missing("a time");
    const high = halves[2 * row + 1] ?? missing("a time");
    if (high === GAP_HIGH && low === 0) continue;
    // Long division in three steps, each of which is exact in a float64. BigInts would be slow.
    const top = Math.floor(high / perSecond);
    const upper = (high - top * perSecond) * 2 ** 16 + (low >>> 16);
    const middle = Math.floor(upper / perSecond);
    const lower = (upper - middle * perSecond) * 2 ** 16 + (low & 0xffff);
    const bottom = Math.floor(lower / perSecond);
    const seconds = (top * 2 ** 32 + middle * 2 ** 16 + bottom) * (countsDays ? DAY_SECONDS : 1);
    if (seconds < FIRST_SECOND || seconds >= END_SECOND) return undefined;
    const days = Math.floor(seconds / DAY_SECONDS);
    writeDate(bytes, at, days);
    if (hasClock) {
      const inDay = (seconds - days * DAY_SECONDS) | 0;
      writeDigits(bytes, at + AT.hour, 2, inDay / 3600);
      writeDigits(bytes, at + AT.minute, 2, (inDay % 3600) / 60);
      writeDigits(bytes, at + AT.second, 2, inDay % 60);
      writeDigits(bytes, at + AT.fraction, places, lower - bottom * perSecond);
    }
    starts[row] = at;
    ends[row] = at + blank.length;
  }
  return { bytes, starts, ends };
}
