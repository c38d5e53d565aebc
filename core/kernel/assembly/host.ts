/** Parses a cell that the kernel cannot. Stores its value and details at `value`, and returns its traits. */
export declare function readRareCell(start: usize, length: u32, column: u32, value: usize): u32;
/** Tells the host that the group's row `row` has the column's first cell with these details. */
export declare function noteExample(column: u32, row: u32, details: u32): void;
