// The door to opening outputs, for the command line.

export { isSealed } from "../../core/reading.ts";
export type { StoredColumn } from "./catalog.ts";
export { withTable } from "./open.ts";
export { openTable, type StoredTable, type Table, type TableSource } from "./table.ts";
