// What a conversion must give, worked out in one pass over the whole file by csv-parse, with no kernel and no shards.
import { isDeepStrictEqual } from "node:util";
import { readCell, valueRules } from "../../../core/input/cells/cell.ts";
import { hasDecimalCommas, joinTraits, typeOf } from "../../../core/input/cells/inference.ts";
import { TEXT } from "../../../core/input/cells/traits.ts";
import { type Corrections, withCorrection } from "../../../core/input/rows/corrections.ts";
import { type Row, readRows } from "../../../core/input/rows/reference.ts";
import { quoteOf } from "../../../core/input/rows/syntax.ts";
import { type Sniffed, sniff } from "../../../core/input/sniff/sniff.ts";
import { endsInDelimiter } from "../../../core/input/sniff/surroundings/extras.ts";
import { readFooter } from "../../../core/input/sniff/surroundings/footer.ts";
import { ConversionError } from "../../../core/job/errors.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { bufferSource } from "../../../core/job/source.ts";
import { chooseColumns } from "../../../core/schema/request.ts";
import { type Converted, type Cutting, convertInMemory } from "./in-memory.ts";
import { sourceRows } from "./source-rows.ts";

async function allRows(bytes: Buffer, { syntax, dataStart, dataLine }: Sniffed): Promise<Row[]> {
  const rows = [];
  for await (const batch of readRows([bytes.subarray(dataStart)], syntax, dataLine)) rows.push(...batch);
  return rows;
}

/** What a row shows about how the table must be read, if anything. */
function correctionIn({ cells, signs = [], hasStrayQuote, rowError }: Row, { watched, width, repeats }: Sniffed) {
  const isRepeat = repeats?.areSkipped && isDeepStrictEqual(cells, repeats.cells);
  const isWhole = [undefined, "encoding"].includes(rowError);
  const shown = [
    (hasStrayQuote || rowError === "unfinished") && "quotesAreData",
    ...signs,
    isWhole && !isRepeat && cells.length === width + 1 && cells[width] !== "" && "lastColumn",
  ];
  return shown.find((kind) => watched.includes(kind));
}

export async function expected(whole: Buffer, settings: Settings, corrections: Corrections = {}): Promise<Converted> {
  const table = await sniff(async (length) => whole.subarray(0, length), "table", settings, corrections);
  const bytes = whole.subarray(0, whole.length - (await readFooter(bufferSource(whole), table)).bytes);
  const readAgain = (kind, line) =>
    expected(whole, settings, withCorrection(table.corrections, { kind, line }, "table"));
  const all = await allRows(bytes, table);
  const { syntax, width, repeats } = table;
  const isRepeat = ({ kind, cells, rowError }: Row) =>
    kind === "row" && !rowError && repeats?.areSkipped && isDeepStrictEqual(cells, repeats.cells);
  const lines = bytes.toString("latin1").split(syntax.newline);
  const stopsJob = (row: Row) => {
    const found = row.cells.length - Number(syntax.hasTrailingDelimiter === true && endsInDelimiter(row.cells));
    return (
      row.kind === "row" &&
      !isRepeat(row) &&
      !(syntax.quotes === "trial" && lines[row.line - 1].includes(quoteOf(syntax))) &&
      settings.badRows !== "skip" &&
      (row.rowError === "text-after-quote" || (settings.badRows === "pad" ? found > width : found !== width))
    );
  };
  const deciding = all.find((row) => correctionIn(row, table) || stopsJob(row));
  if (deciding && correctionIn(deciding, table)) return readAgain(correctionIn(deciding, table), deciding.line);

  const columns = chooseColumns(table, settings);
  const rows = [];
  for await (const batch of sourceRows([bytes], table, columns, settings)) rows.push(...batch);

  const rules = valueRules(settings);
  const texts = columns.map(({ position }) => rows.map(({ cells }) => cells[position]));
  const readings = columns.map(({ requestedType }, index) =>
    texts[index].map((text) => readCell(text, rules, requestedType !== undefined)),
  );
  const traits = readings.map((own, index) =>
    columns[index].requestedType === "text" ? 0 : own.reduce((all, cell) => joinTraits(all, cell.traits), 0),
  );
  const types = columns.map(({ requestedType }, index) =>
    typeOf(traits[index], requestedType, hasDecimalCommas(traits)),
  );
  const values = types.map((type, index) => {
    if (type === "text")
      return texts[index].map((text) => (settings.strings === "packed" ? text : text.replaceAll("\0", "␀")));
    return readings[index].map(({ float, integer }) => {
      if (type === "bool") return integer === 1n;
      return type === "float64" ? float : type === "float32" ? Math.fround(float) : integer;
    });
  });
  const kept = new Set(rows.map(({ line }) => line));
  const repeat = all.find(isRepeat);
  const isNoRow = columns.some(
    ({ position }, index) => types[index] !== "text" && readCell(repeats?.cells[position] ?? "", rules).traits & TEXT,
  );
  if (repeat && repeats.fitsAsRow && !settings.concatenated && !isNoRow) return readAgain("repeatIsData", repeat.line);
  const isRow = (row: Row, index: number) =>
    row.kind === "row"
      ? !isRepeat(row)
      : row.kind !== "comment" &&
        width === 1 &&
        !syntax.hasTrailingDelimiter &&
        all.slice(index).some(({ kind }) => kind !== "empty");
  return {
    types,
    columns: values,
    skippedLines: all
      .filter(isRow)
      .map(({ line }) => line)
      .filter((line) => !kept.has(line)),
  };
}

/** A refusal of bad input is an answer. Any other error is a crash, and is thrown. */
async function answer<T>(work: Promise<T>): Promise<T | ConversionError> {
  return work.catch((error) => {
    if (error instanceof ConversionError && error.kind !== "fault") return error;
    throw error;
  });
}

/** Throws unless the engine and the oracle give the same table, or both refuse. */
export async function compare(bytes: Buffer, settings: Settings, cutting: Cutting) {
  const ours = await answer(convertInMemory(bytes, settings, cutting));
  const theirs = await answer(expected(bytes, settings));
  if (ours instanceof ConversionError && theirs instanceof ConversionError) {
    // With quotes or escapes a row can have several lines, and a file with two faults can be refused for either.
    const isPlain = !bytes.includes(quoteOf(settings)) && !settings.escapes;
    if (!isPlain || ours.line === theirs.line) return { refused: true, rounds: 0 };
  } else if (!(ours instanceof ConversionError) && isDeepStrictEqual(ours.converted, theirs)) {
    return { refused: false, rounds: ours.rounds };
  }
  const show = (value: unknown) =>
    value instanceof Error
      ? value.message
      : JSON.stringify(value, (_, each) =>
          typeof each === "bigint" || typeof each === "number" ? `${Object.is(each, -0) ? "-" : ""}${each}` : each,
        );
  const found = ours instanceof ConversionError ? ours : ours.converted;
  throw new Error(
    `${show(bytes.toString("latin1"))} with ${show(settings)} ${show(cutting)}\nengine: ${show(found)}\noracle: ${show(theirs)}`,
  );
}
