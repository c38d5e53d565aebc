// `--limit`. Rows are counted from a table's start, in order, to find where the last one that is wanted ends. The table
// is then converted as if it ended there.
import { ConversionError } from "../../job/errors.ts";
import { KiB } from "../../job/limits.ts";
import type { Source } from "../../job/source.ts";
import { formatBytes } from "../../job/text.ts";
import { readRange } from "../../kernel/range.ts";
import type { RangeReport, ReadRequest, Sink } from "../../kernel/request.ts";
import { AT_ROW } from "../../kernel/scan.ts";
import { chooseTypes } from "../../schema/decide.ts";
import { hasRules } from "../../schema/fields.ts";
import { joinFacts } from "../settle/column-facts.ts";
import { DISCARD } from "./sampling.ts";
import { storageFor } from "./storage.ts";

/** What is read at a time, and so about how far past the last row the count reads. */
const BLOCK_BYTES = 64 * KiB;

export interface CountRequest extends Pick<ReadRequest, "table" | "columns" | "settings" | "maxRowBytes"> {
  /** The count is refused where it would have to read more than this. */
  readonly maxCountedBytes?: number | undefined;
}

/** Reads until it has `maxRows` rows that the output would keep, or meets the end or an error. */
export async function countRows(
  text: Source,
  request: CountRequest,
  maxRows: number,
  sink: Sink = DISCARD,
): Promise<RangeReport> {
  const { table, settings, maxRowBytes, maxCountedBytes = Infinity } = request;
  // A cell matters only where its not fitting a type would skip its row.
  const columns = request.columns.filter(
    (column) => settings.badRows === "skip" && ((column.requestedType ?? "text") !== "text" || hasRules(column)),
  );
  const [asked, facts] = [{ columns, settings }, joinFacts(columns.length, [])];
  const { storage } = storageFor(asked, chooseTypes(asked, facts), facts);
  const report = await readRange(
    text,
    { table, columns, storage, settings, maxRows, maxRowBytes, blockBytes: BLOCK_BYTES },
    { from: table.dataStart, to: Math.min(text.size, maxCountedBytes), state: AT_ROW },
    sink,
  );
  if (report.end < maxCountedBytes || report.end >= text.size || report.rows === maxRows) return report;
  throw new ConversionError(
    "limit",
    `one function counts the rows for --limit, in the first ${formatBytes(maxCountedBytes)} at most; lower the limit or drop it`,
  );
}

/** Shares the limit out among a merge's tables, in order. */
export class RowLimit {
  private rowsLeft: number;

  constructor(rows: number) {
    this.rowsLeft = rows;
  }

  get isReached(): boolean {
    return this.rowsLeft === 0;
  }

  /**
   * Returns where the next table's wanted rows end, or undefined if it has too few to reach the limit.
   * @param text up to the end of the table's last row
   */
  async endIn(text: Source, request: CountRequest): Promise<number | undefined> {
    if (request.table.dataStart >= text.size) return undefined;
    const { rows, end, stopped, rowError } = await countRows(text, request, this.rowsLeft);
    // What stopped the count must stop a shard too. The job then fails, or is planned and counted anew.
    this.rowsLeft = stopped || rowError ? 0 : this.rowsLeft - rows;
    return this.isReached ? Math.min(text.size, stopped ? end + request.maxRowBytes + 1 : end) : undefined;
  }
}
