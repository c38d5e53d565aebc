// What a conversion must give, worked out in one pass over the whole file by csv-parse, with no kernel and no shards.
import { isDeepStrictEqual } from "node:util";
import { readCell, valueRules } from "../../../core/input/cells/cell.ts";
import { FactGatherer } from "../../../core/input/cells/facts.ts";
import { TEXT } from "../../../core/input/cells/traits.ts";
import { type Corrections, withCorrection } from "../../../core/input/rows/corrections.ts";
import { type Row, readRows } from "../../../core/input/rows/reference.ts";
import { asLatin1, quoteOf } from "../../../core/input/rows/syntax.ts";
import { type Sniffed, sniff } from "../../../core/input/sniff/sniff.ts";
import { endsInDelimiter } from "../../../core/input/sniff/surroundings/extras.ts";
import { readFooter } from "../../../core/input/sniff/surroundings/footer.ts";
import { ConversionError } from "../../../core/job/errors.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { bufferSource } from "../../../core/job/source.ts";
import { chooseTypes } from "../../../core/schema/decide.ts";
import { alignParts } from "../../../core/schema/heading.ts";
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
  const nextLines = new Map(all.map((row, at) => [row, all[at + 1]?.line ?? lines.length + 1]));
  const rawOf = (row: Row) => lines.slice(row.line - 1, nextLines.get(row) - 1).join(syntax.newline);
  const isBlanks = syntax.delimiter === "whitespace";
  const literal = (text: string) => asLatin1(text).replace(/[^\w\x80-\xff]/g, "\\$&");
  const delimiter = isBlanks ? "[ \\t]" : literal(syntax.delimiter);
  const lineEnd = syntax.newline === "\n" ? "\\r{0,2}\\n" : "\\r";
  /** The text inside each of a row's quoted cells. */
  const quotedCellsOf = (row: Row) => {
    const inside =
      syntax.escapes === "backslash"
        ? '(?:[^"\\\\]|\\\\[^]|"")*'
        : syntax.escapes
          ? '(?:\\\\["\\\\]|[^"]|"")*'
          : '(?:[^"]|"")*';
    return Array.from(
      rawOf(row).matchAll(new RegExp(`\\\\${syntax.escapes ? '["\\\\]' : "(?!)"}|"(${inside})"`, "g")),
      ([, cell]) => cell ?? "",
    );
  };
  const widthOfLine = (line: string) =>
    isBlanks ? line.split(/[ \t]+/).filter(Boolean).length : line.split(asLatin1(syntax.delimiter)).length;
  const rawLinesOf = (row: Row) =>
    (rawOf(row) + syntax.newline)
      .replace(/^\xef\xbb\xbf/, "")
      .split(new RegExp(lineEnd))
      .filter((line) => line !== "");
  const isLone = (cell: string) =>
    new RegExp(`^(${delimiter}|${lineEnd})`).test(cell) && new RegExp(`(${delimiter}|${syntax.newline})$`).test(cell);
  const couldEachBeRow = (row: Row) =>
    rawLinesOf(row).every((line) => widthOfLine(line) === width + Number(syntax.hasTrailingDelimiter === true));
  const hasLoneQuotes = (row: Row) =>
    syntax.quotes === "trial" && !row.rowError && quotedCellsOf(row).some(isLone) && couldEachBeRow(row);
  const correctionOf = (row: Row) => (hasLoneQuotes(row) ? "quotesAreData" : correctionIn(row, table));
  const deciding = all.find((row) => correctionOf(row) || stopsJob(row));
  if (deciding && correctionOf(deciding)) return readAgain(correctionOf(deciding), deciding.line);

  const columns = chooseColumns(alignParts([table], settings).heading, settings);
  const rows = [];
  for await (const batch of sourceRows([bytes], table, columns, settings)) rows.push(...batch);

  const joining = (breaks: RegExp) =>
    all.filter((row) => row.kind === "row" && quotedCellsOf(row).some((cell) => breaks.test(cell)));
  const [spanning] = syntax.quotes === "trial" && width > 1 ? joining(new RegExp(syntax.newline)) : [];
  if (
    spanning &&
    joining(new RegExp(`${syntax.newline}|${isBlanks ? " " : literal(syntax.delimiter[0])}`)).every(couldEachBeRow)
  )
    return readAgain("quotesJoinRows", spanning.line);

  const rules = valueRules(settings);
  const texts = columns.map(({ position }) => rows.map(({ cells }) => cells[position]));
  const readings = columns.map(({ requestedType }, index) =>
    texts[index].map((text) => readCell(text, rules, requestedType !== undefined)),
  );
  const facts = readings.map((own, index) => {
    const gatherer = new FactGatherer(rules.decimal);
    if (columns[index].requestedType !== "text")
      for (const [row, cell] of own.entries()) gatherer.add(texts[index][row], cell, { line: 0 });
    return gatherer;
  });
  const marks = { ...table.hints, hasSemicolons: syntax.delimiter === ";" };
  const types = chooseTypes({ columns, settings, marks }, facts).map(({ type }) => type);
  const nulSymbol = bytes.includes("␀", table.dataStart) ? "\ufdd0" : "␀";
  const values = types.map((type, index) => {
    if (type === "text")
      return texts[index].map((text) => (settings.strings === "packed" ? text : text.replaceAll("\0", nulSymbol)));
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
