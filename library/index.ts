// The package's main entry. What it exports is kept working in every later release.

export { withRemedy } from "../core/job/advice.ts";
export type { DiagnosticCode } from "../core/job/codes.ts";
export type { ColumnType } from "../core/job/column-types.ts";
export type { Diagnostic } from "../core/job/diagnostics.ts";
export { ConversionError, type ErrorKind } from "../core/job/errors.ts";
export type { Report } from "../core/job/report.ts";
export type { Remedy, Settings, TableSchema } from "../core/job/settings.ts";
export type { ListValue } from "../core/reading.ts";
export { type Conversion, type ConvertOptions, convert } from "./convert/convert.ts";
export {
  type Batch,
  type BatchOptions,
  type Column,
  type ColumnValues,
  type OpenOptions,
  openTable,
  type SkippedLine,
  type Table,
  type TableSource,
} from "./reader/table.ts";
export type { Progress } from "./threads/assemble.ts";
