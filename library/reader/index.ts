// The door to opening outputs, for the command line.

export type { StoredColumn } from "./catalog.ts";
export { withTable } from "./open.ts";
export type { StoredTable, Table, TableSource } from "./table.ts";
