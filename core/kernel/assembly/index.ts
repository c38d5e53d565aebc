export { advance, advanceWide, lanes, seekRow, transitions } from "./automaton";
export { countBackslashes } from "./backslashes";
export { heapBytes, setBlocksBefore, typeErrors, writeColumns } from "./columns";
export { setValueRules } from "./common-cell";
export { setNulSymbol } from "./decode";
export { delimiterBytes, setDialect } from "./dialect";
export { toGapMask, toIntegers, toTimeCounts } from "./elements";
export { extremes, findFloatExtremes, findSignedExtremes, findUnsignedExtremes } from "./extremes";
export { powersOfFive } from "./float";
export { setHeader } from "./header-repeats";
export { setRuleArea } from "./listed-cells";
export { setListRoom } from "./lists";
export { setCandidateArea } from "./non-zeros";
export { hasEscapedQuotes } from "./quote-signs";
export {
  dropTypeErrors,
  foundCells,
  lines,
  position,
  readRows,
  rows,
  startGroup,
  startShard,
  tallyArea,
} from "./rows";
export { firstBytes, readBooleans, skipWords } from "./strays";
export { setTimeRules } from "./times";

/** The first address after the static data. The driver allocates all memory from here on. */
export const freeMemory: usize = __heap_base;
export { deflateChunk } from "./deflate/chunk";
export { dictionaryCodes, findAtOnce, lookUp, makeKeys, moveEntries } from "./dictionary";
export { readAlongRow, readAlongTypedRow, readIntegers, readLongDecimals, readShortDecimals } from "./plain-numbers";
export { readTimesLike } from "./plain-times";
