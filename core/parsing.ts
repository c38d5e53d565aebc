// The door to what text means: dialects, rows, cells and the schema. `verify` and `export` judge a table by these.

export {
  type CellValue,
  fits,
  type RequestedType,
  readCell,
  readCellAs,
  typeFor,
  type ValueRules,
  valueRules,
} from "./input/cells/cell.ts";
export { MAX_PRINTED_DIGITS, NOISE_PLACES, OPEN_GROUPS, ROUNDED } from "./input/cells/details.ts";
export { type ColumnFacts, type Example, FactGatherer } from "./input/cells/facts.ts";
export { hasClashingMarks, joinTraits, typeOf } from "./input/cells/inference.ts";
export { readList, SEPARATORS, type Separator } from "./input/cells/list.ts";
export { MEASURED } from "./input/cells/spellings.ts";
export { isOneStyle } from "./input/cells/style.ts";
export { type DateOrder, ordersFor, readTime, readTimestamp } from "./input/cells/time.ts";
export { BOOLEAN, COMMA, FRACTION, GAP, GROUPED, INTEGER, LONGEST_VALUE, TEXT } from "./input/cells/traits.ts";
export { describeRowError } from "./input/errors/describe.ts";
export { NUL_SYMBOL, withoutMark } from "./input/names.ts";
export { type Partitions, partitionsIn } from "./input/partitions.ts";
export { type BlockCount, type BlockStretch, countBlocks, NO_BLOCKS } from "./input/rows/blocks.ts";
export { MARK } from "./input/rows/disguise.ts";
export { type Row, readRows } from "./input/rows/reference.ts";
export { type RowError, SKIPPABLE } from "./input/rows/row-errors.ts";
export { asLatin1, BACKSLASH, CR, LF, quoteOf, type Syntax, WHITESPACE } from "./input/rows/syntax.ts";
export { isEmptyFile } from "./input/sniff/alike.ts";
export { type ReadHead, type Sniffed, sniff } from "./input/sniff/sniff.ts";
export { type FooterRule, readFooter, withoutFooter } from "./input/sniff/surroundings/footer.ts";
export { schemaOf } from "./schema/decide.ts";
export { areMeasurements, lossAsNumbers } from "./schema/doubts.ts";
export type { JudgedColumn } from "./schema/facts.ts";
export { brokenRule, hasRules, withoutNullToken } from "./schema/fields.ts";
export { type Alignment, alignParts, type Heading, sourceAt } from "./schema/heading.ts";
export { lossesIn } from "./schema/losses.ts";
export { partitionType } from "./schema/partition-type.ts";
export { chooseColumns, finder } from "./schema/request.ts";
export type { Column, TypeChoice } from "./schema/schema.ts";
