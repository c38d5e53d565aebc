// The door to opening outputs, for the command line.

export { isSealed } from "../../core/reading.ts";
export type { StoredColumn } from "./catalog.ts";
export type { JoinSettings } from "./join.ts";
export { openStoredTable, openTable, type StoredTable, type Table, type TableSource } from "./table.ts";
