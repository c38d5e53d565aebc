/** Parses a cell that the kernel cannot. Stores its value and details at `value`, and returns its traits. */
export declare function readRareCell(start: usize, length: u32, column: u32, value: usize): u32;
/** Tells the host that the group's row `row` has the column's first cell with these details. */
export declare function noteExample(column: u32, row: u32, details: u32): void;
/**
 * Parses a list that the kernel cannot, and returns its count of elements or a `LIST_…` code. Stores its numbers at
 * `elements`; or its text at `text + textBefore`, and where each element ends at `elements`. Its details go to `value`.
 */
export declare function readRareList(
  start: usize,
  length: u32,
  column: u32,
  row: u32,
  elements: usize,
  text: usize,
  textBefore: u32,
  value: usize,
): i32;
