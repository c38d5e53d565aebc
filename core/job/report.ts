import type { ColumnType } from "./column-types.ts";
import type { Messages } from "./diagnostics.ts";
import type { Failure } from "./errors.ts";
import type { Settings } from "./settings.ts";

export type Compression = "none" | "gzip" | "zstd" | "bzip2" | "xz";

/** How an input was written. */
export interface DialectReport {
  readonly compression: Compression;
  readonly encoding: string;
  /** The characters themselves, or `whitespace` for runs of spaces and tabs. */
  readonly delimiter: string;
  /** `lf` covers LF, CRLF and CR CR LF. */
  readonly newline: "lf" | "cr";
  readonly quotes: "none" | "csv";
  /** Given if it is not `"`. */
  readonly quoteChar?: string;
  readonly escapes: "none" | "quotes" | "backslash";
  /** Given if `escapes` was not asked for, so that `\\` was kept in cells where it may be two backslashes. */
  readonly keepsDoubtfulPairs?: boolean;
  /** Given if the spaces that open a cell were dropped. */
  readonly skipInitialSpace?: boolean;
  /** Given if the delimiter that ends each line was dropped. */
  readonly trailingDelimiter?: boolean;
  /** How many repeats of the header were skipped, if any were. */
  readonly skippedHeaders?: number;
  /** How many byte-order marks were skipped at the start of a row, if any were. */
  readonly skippedMarks?: number;
  readonly comment?: string;
  readonly header: boolean;
  /** Lines above the header, or above the first row where there is no header. */
  readonly skippedLines: number;
  /** How many lines the header takes, where that is more than one. A rule of dashes under it counts. */
  readonly headerLines?: number;
  /** Lines skipped below the table. It is 0 where only a closing Ctrl-Z or LF was skipped, and absent if nothing was. */
  readonly footerLines?: number;
  /** Given if those lines were rows of nothing but delimiters. */
  readonly closingEmptyRows?: boolean;
}

export interface SourceReport {
  /** A path, an `s3://` URL, or `-` for standard input. */
  readonly location: string;
  /** The member that was read, if `location` is an archive. `bytes` is then the member's. */
  readonly member?: string;
  readonly bytes?: number;
  readonly etag?: string;
  readonly versionId?: string;
}

export interface ColumnReport {
  readonly name: string;
  readonly type: ColumnType;
  /** The 2-D dataset that holds the column, if one does. */
  readonly matrix?: string;
}

/** What a conversion found in its input. */
export interface TableReport extends Messages {
  readonly rows: number;
  readonly columns: readonly ColumnReport[];
  /** In a merge, the first source's. */
  readonly dialect: DialectReport;
  readonly skippedRows: number;
  readonly paddedRows: number;
}

/** What `--json` prints, and what stands beside each output in a bucket. */
export interface Report extends Partial<TableReport> {
  readonly status: "running" | "succeeded" | "failed" | "superseded";
  /** In a merge, the first source. */
  readonly source: SourceReport;
  /** Every source of a merge, in order. */
  readonly merged?: readonly SourceReport[];
  readonly output?: { readonly location: string; readonly bytes?: number };
  /** The rejects file, when rows were skipped. */
  readonly rejects?: string;
  readonly settings?: Settings;
  readonly warnings: readonly string[];
  readonly timings: { readonly startedAt: string; readonly finishedAt?: string; readonly seconds?: number };
  readonly error?: Failure;
  /** In a bucket, the name of the state machine's execution. */
  readonly runId?: string;
}

export function timingsSince(startedAt: string): Required<Report["timings"]> {
  const now = new Date();
  return { startedAt, finishedAt: now.toISOString(), seconds: (now.getTime() - Date.parse(startedAt)) / 1000 };
}
