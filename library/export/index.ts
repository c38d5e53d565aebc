// The door to exporting, for the command line.

export { RoundTrip } from "./round-trip.ts";
export { checkExportPath, saveExport } from "./save.ts";
export { tsvOf } from "./tsv.ts";
