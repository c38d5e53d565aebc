// Refuses a name whose extension promises another format than the one that will be written under it.
import { ConversionError } from "./errors.ts";
import { printable } from "./text.ts";

const EXTENSIONS = {
  HDF5: "h5 hdf hdf5 hf5 he5",
  anndata: "h5ad",
  TSV: "tsv tab",
  text: "txt",
  CSV: "csv",
  JSON: "json jsonl ndjson",
  Parquet: "parquet pq",
  Arrow: "arrow feather ipc",
  "a spreadsheet": "xls xlsx ods",
  "a compressed file": "gz bgz bz2 xz zst lz4",
  "an archive": "zip tar tgz 7z",
  "another format": "avro orc npy npz zarr pkl pickle pt rds rdata dta sav sqlite db duckdb xml loom mtx nc mat",
};

type Format = keyof typeof EXTENSIONS;

/** The formats whose extensions are true of each kind of file that tsv2h5 writes. */
const TRUE_OF: Readonly<Record<"HDF5" | "anndata" | "TSV", readonly Format[]>> = {
  HDF5: ["HDF5"],
  anndata: ["HDF5", "anndata"],
  TSV: ["TSV", "text"],
};

export function checkPromisedFormat(name: string, written: keyof typeof TRUE_OF): void {
  const [, extension = ""] = /[^/\\]\.([a-z\d]+)$/.exec(name.toLowerCase()) ?? [];
  const [promised] = Object.entries(EXTENSIONS).find(([, all]) => all.split(" ").includes(extension)) ?? [];
  if (promised === undefined || TRUE_OF[written].some((format) => format === promised)) return;
  const other = promised === "anndata" && written === "HDF5" ? ", or give --anndata" : "";
  const usual = written === "TSV" ? "tsv" : written === "HDF5" ? "h5" : "h5ad";
  throw new ConversionError(
    "settings",
    `${printable(name)} is named like ${promised}, but would hold ${written === "TSV" ? "plain TSV" : "HDF5"}; end its name in .${usual}${other}`,
  );
}
