// Defines a number's spellings, and which of them make one style. The kernel finds the common ones by itself.
import * as detail from "./details.ts";
import * as spelling from "./spellings.ts";

const PARTS = /^([-+]?)(\d*)(?:([.,])(\d*))?(?:[eE]([-+]?)\d+)?$/;
const INFINITY = /inf/i;

const isZero = (whole: string, places: string): boolean => !/[1-9]/.test(whole + places);

function styleOf(whole: string, mark: string | undefined, places: string): number {
  if (places.length > spelling.MAX_CODE_PLACES) return spelling.MEASURED;
  if (isZero(whole, places)) return 0;
  if (places === "") return mark ? spelling.NOTHING_AFTER_MARK : spelling.WHOLE;
  const opening = whole === "" ? spelling.NOTHING_BEFORE_MARK : whole === "0" ? spelling.ZERO_BEFORE_MARK : 0;
  return opening | (1 << (2 * places.length + (places.endsWith("0") ? 1 : 0)));
}

/** @param text a number, without padding */
export function spellingsOf(text: string, decimal: string | undefined): number {
  const [match, sign, whole = "", mark, places = "", exponentSign] = PARTS.exec(text) ?? [];
  if (match === undefined && INFINITY.test(text)) return 0;
  if (match === undefined && /\.\d{3},\d+$/.test(text)) return spelling.MEASURED | spelling.SURE_COMMA;
  if (match === undefined || (mark !== undefined && mark !== (decimal ?? mark))) return spelling.MEASURED;
  const hasExponent = exponentSign !== undefined;
  const isSureComma = mark === "," && (sign === "-" || hasExponent || /^0./.test(places));
  const likeCode = isZero(whole, places) ? 0 : spelling.LIKE_CODE;
  const exponent = mark || exponentSign ? spelling.MEASURED : likeCode;
  return (
    (hasExponent ? exponent : styleOf(whole, mark, places)) |
    (sign === "-" ? spelling.MEASURED : sign === "+" ? likeCode : 0) |
    (isSureComma ? spelling.SURE_COMMA : 0)
  );
}

/** The details under which a cell with these spellings is kept as an example. */
export function detailsOfSpellings(spellings: number): number {
  return (
    (spellings & spelling.PADDED_DECIMALS ? detail.CLOSING_ZERO : 0) |
    (spellings & (spelling.POINT_ZERO | spelling.NOTHING_AFTER_MARK | spelling.NOTHING_BEFORE_MARK)
      ? detail.OTHER_FORM
      : 0) |
    (spellings & spelling.LIKE_CODE ? detail.CODE_LIKE : 0)
  );
}

/** In each of these a value has one spelling, apart from the last, in which whole numbers may have `.0` or not. */
const STYLES = [
  spelling.SHORTEST_DECIMALS | spelling.WHOLE,
  spelling.SHORTEST_DECIMALS | spelling.POINT_ZERO,
  spelling.SHORTEST_DECIMALS | spelling.NOTHING_AFTER_MARK,
  ...Array.from({ length: spelling.MAX_CODE_PLACES }, (_, fewer) => 0b11 << (2 * (fewer + 1))),
  spelling.WHOLE | spelling.POINT_ZERO,
];
const OPENINGS = spelling.ZERO_BEFORE_MARK | spelling.NOTHING_BEFORE_MARK;

/** Whether a program could have printed numbers with these spellings, so that equal values are written alike. */
export function isOneStyle(spellings: number): boolean {
  const own = spellings & ~(OPENINGS | spelling.SURE_COMMA | spelling.MEASURED);
  return (spellings & OPENINGS) !== OPENINGS && STYLES.some((style) => (own & ~style) === 0);
}
