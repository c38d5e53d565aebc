// Finds the values that a float type narrower than float64 would lose: those that become 0, and integers that change.
import { ROUNDED, UNDERFLOW } from "../../input/cells/details";
import { byteAt, COMMA_BYTE, LETTER_E, LOWER_CASE, POINT_BYTE } from "./bytes";
import { CELL_LENGTH, COLUMN_PRECISION, COLUMN_UNDERFLOW_LIMIT } from "./codes";
import { addDetails, detailsOf } from "./column-facts";
import { decimalMark } from "./common-cell";

const FLOAT64_PRECISION: u64 = 53;

function isWrittenAsInteger(cell: usize): bool {
  const start = <usize>load<u32>(cell);
  const end = start + (load<u32>(cell, 4) & CELL_LENGTH);
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    const isMark = decimalMark ? byte === decimalMark : byte === POINT_BYTE || byte === COMMA_BYTE;
    if (isMark || (byte | LOWER_CASE) === LETTER_E) return false;
  }
  return true;
}

/** A quick filter: false only for a value that the narrow type certainly keeps. */
export function mayBeLost(column: usize, value: f64): bool {
  const size = abs(value);
  const allIntegersKept = <f64>((<u64>1) << load<u8>(column, COLUMN_PRECISION));
  return <bool>(
    ((<u32>(size <= load<f64>(column, COLUMN_UNDERFLOW_LIMIT)) & <u32>(size !== 0)) | <u32>(size > allIntegersKept))
  );
}

export function noteNarrowLosses(
  firstCell: usize,
  stride: usize,
  rows: u32,
  column: usize,
  index: u32,
  floats: usize,
): void {
  const precision = <u64>load<u8>(column, COLUMN_PRECISION);
  const droppedBits = ((<u64>1) << (FLOAT64_PRECISION - precision)) - 1;
  const allIntegersKept = <f64>((<u64>1) << precision);
  const underflowLimit = load<f64>(column, COLUMN_UNDERFLOW_LIMIT);
  for (let row: u32 = 0; row < rows; row++) {
    const size = abs(load<f64>(floats + row * 8));
    if (size <= underflowLimit && size !== 0) addDetails(column, index, row, UNDERFLOW);
    else if (size > allIntegersKept && reinterpret<u64>(size) & droppedBits && !(detailsOf(column) & ROUNDED)) {
      if (isWrittenAsInteger(firstCell + <usize>row * stride)) addDetails(column, index, row, ROUNDED);
    }
  }
}
