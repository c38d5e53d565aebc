// Where another layout would make the output smaller, quicker to read, or right in more readers.

import { NAN_AS_TEXT } from "../../input/cells/details.ts";
import { exampleOf } from "../../input/cells/facts.ts";
import { act, give, worded } from "../../job/advice.ts";
import { definitionOf } from "../../job/column-types.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { finding, present } from "../../job/diagnostics.ts";
import { groupedBy } from "../../job/lists.ts";
import type { Settings } from "../../job/settings.ts";
import { gzipLevelOf } from "../../job/settings.ts";
import { counted, excerpt } from "../../job/text.ts";
import type { JudgedColumn } from "../../schema/facts.ts";
import type { Schema } from "../../schema/schema.ts";
import { showExample } from "../../schema/wording.ts";
import { canBeSparse } from "../layout/matrices.ts";
import { aboutColumn, firstFew } from "./columns.ts";

const WIDE_TABLE = 500;
/** A smaller matrix takes too little room to be worth a note. */
const FEWEST_CELLS = 1_000_000;
const INDEX_BYTES = { ofNonZero: 4, ofRow: 8 };

export function storageFindings(settings: Settings, columns: readonly JudgedColumn[]): Finding[] {
  const numbers = columns.filter(
    ({ type }) => definitionOf(type).kind === "integer" || definitionOf(type).kind === "float",
  ).length;
  const withNan = columns.flatMap(({ column, type, facts }) => {
    const cell = type === "text" && facts.details & NAN_AS_TEXT ? exampleOf(facts, NAN_AS_TEXT) : undefined;
    if (cell === undefined) return [];
    const text = `has ${showExample(cell)}, which is stored as text, but which pandas.read_hdf gives as a missing value`;
    const advice = [act`${worded("leave out --records", { records: false })} to have every reader give the word`];
    return [["nan", aboutColumn("nan-as-text", column, text, advice, cell)] as const];
  });
  return present([
    ...firstFew(withNan),
    gzipLevelOf(settings) > 0 &&
      !settings.anndata &&
      columns.some(({ column, type }) => column.strings === "vlen" && type === "text") &&
      finding("text-not-compressed", "HDF5 cannot compress variable-length text, so it is stored as it is", [
        give`${{ strings: "packed" }} to compress it`,
      ]),
    numbers >= WIDE_TABLE &&
      !settings.matrix?.length &&
      !settings.anndata &&
      finding(
        "wide-table",
        `with ${counted(numbers, "column")} of numbers, rows read far faster from one 2-D dataset`,
        [act`see --matrix and --anndata`],
      ),
  ]);
}

/** Suggests --sparse for each dense matrix that it would at least halve. */
export function sparseNotes(schema: Schema, rows: number, settings: Settings): Finding[] {
  if (settings.sparse) return [];
  return [...groupedBy(schema.columns, ({ matrix }) => matrix)].flatMap(([name, columns]) => {
    const [{ type, nonZeros }] = columns;
    const [cells, { bytes }] = [rows * columns.length, definitionOf(type)];
    const sparseBytes = nonZeros * (bytes + INDEX_BYTES.ofNonZero) + rows * INDEX_BYTES.ofRow;
    if (name === undefined || !canBeSparse(type) || cells < FEWEST_CELLS || 2 * sparseBytes > cells * bytes) return [];
    const zeros = Math.floor((100 * (cells - nonZeros)) / cells);
    const transpose = settings.anndata
      ? worded(", and --transpose with it if the file's columns are the observations", {
          sparse: true,
          transpose: true,
        })
      : "";
    const advice = give`${{ sparse: true }} to store only the rest${transpose}`;
    return [finding("mostly-zeros", `${zeros}% of the matrix ${excerpt(name, 30)} is zeros`, [advice])];
  });
}
