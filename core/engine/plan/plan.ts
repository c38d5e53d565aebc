// The first step: propose a dialect and types from samples, and cut the text into ranges.

import { type ByteFormat, firstBytes } from "../../input/bytes/unpack.ts";
import { withoutClosingBlanks } from "../../input/rows/syntax.ts";
import type { ReadHead, Sniffed } from "../../input/sniff/sniff.ts";
import { type Footer, readFooter } from "../../input/sniff/surroundings/footer.ts";
import { checkCombination } from "../../job/check-settings.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { ConversionError } from "../../job/errors.ts";
import { KiB, MAX_ROW_BYTES, MiB } from "../../job/limits.ts";
import { required } from "../../job/required.ts";
import type { Settings } from "../../job/settings.ts";
import { bufferSource, type Source, section, slice } from "../../job/source.ts";
import { heldSchema } from "../../job/table-schema.ts";
import type { Range, ReadRequest, ReadTable } from "../../kernel/request.ts";
import type { SchemaRequest } from "../../schema/decide.ts";
import { chooseTypes, schemaOf } from "../../schema/decide.ts";
import { alignParts } from "../../schema/heading.ts";
import { withImpliedMatrix } from "../../schema/implied-matrix.ts";
import { chooseColumns } from "../../schema/request.ts";
import type { Column } from "../../schema/schema.ts";
import { checkProposedFields } from "../layout/records.ts";
import { joinFacts } from "../settle/column-facts.ts";
import { RowLimit } from "./limit.ts";
import { about, partsToSample, sniffParts } from "./merge.ts";
import { HEAD_SAMPLE_BYTES, type Sample, sampleCells } from "./sampling.ts";
import type { Storage } from "./storage.ts";
import { storageFor } from "./storage.ts";

export { about };

export interface Input {
  /** As messages and the output's attributes give it. */
  readonly name: string;
  /** Where the user would find it, if that says more. */
  readonly path?: string | undefined;
  /** Whether it is an input of a merge, if only the one. */
  readonly isMerged?: boolean | undefined;
  /** Its size as stored. */
  readonly bytes: number;
  /** Changes whenever its bytes do. Absent where nothing tells, as for a pipe. */
  readonly fingerprint?: string;
  readonly byteFormat: ByteFormat;
  /** In a bucket, whether it is an archive's member, whose text is never read from the source itself. */
  readonly isArchived?: boolean;
  /** Whether `text` is only as much of its start as `--limit` needs. */
  readonly isPartial?: boolean;
  /** Its text in UTF-8: a source, or a function that streams it from the start. */
  readonly text: Source | (() => AsyncIterable<Buffer>);
}

export interface InputTable extends ReadTable, Omit<Input, "text"> {
  /** A streamed table has no ranges until it has been read: its reader cuts them, at rows' edges. */
  readonly isStreamed: boolean;
  /** Where its last row ends. */
  readonly size: number;
  /** What follows its last row. For a streamed table, this is known only once it has been read. */
  readonly footer?: Footer;
  /** Whether `--limit` ends it at `size`, so that nothing is known about its own end. */
  readonly isLimited?: boolean;
  readonly shardBytes: number;
  readonly ranges: readonly Range[];
  /** Whether its ranges are to be scanned for their true states, and not yet read. */
  readonly isScanning: boolean;
}

/** Plain data, which can be stored as JSON or sent to a thread. There are several tables only in a merge. */
export interface Plan extends Omit<ReadRequest, "table" | keyof Storage>, SchemaRequest, Storage {
  readonly tables: readonly InputTable[];
  /** About the columns of all the tables together. */
  readonly findings: readonly Finding[];
  /** Bytes of shard for each byte of text, as the samples suggest. */
  readonly growth: number;
  /** In all tables, as the samples suggest. Of a streamed table, only the sampled rows count. */
  readonly estimatedRows: number;
}

export interface Sizing {
  /** The bytes of text for each range, unless the settings say. `textBytes` is unknown for a stream. */
  shardBytes(textBytes: number | undefined, growth: number, blockBytes: number): number;
  /** Ranges are made longer than asked for, to stay within this many for each table. */
  readonly maxShards: number;
  readonly blockBytes?: number;
  readonly maxRowBytes?: number;
  /** How far into a table the rows for `--limit` may be counted. */
  readonly maxCountedBytes?: number;
}

const BLOCK_BYTES = MiB;
/** A very wide table needs a block of several rows, or each column's run of cells would be too short. */
const BLOCK_BYTES_PER_COLUMN = { least: 64, best: 256 };
const MAX_BEST_BLOCK = 4 * MiB;

function blockBytesFor(width: number): number {
  const { least, best } = BLOCK_BYTES_PER_COLUMN;
  return Math.max(BLOCK_BYTES, width * least, Math.min(width * best, MAX_BEST_BLOCK));
}

export function headOf({ text }: Input): ReadHead {
  return (length) => (typeof text === "function" ? firstBytes(text(), length) : slice(text, 0, length));
}

/**
 * Finds where the last row ends. In a table of one column empty lines are rows, except those at the end of the file.
 */
async function endOfRows(text: Source, { width, syntax, dataStart }: Sniffed): Promise<number> {
  if (width > 1) return text.size;
  for (let length = 4 * KiB; ; length *= 16) {
    const start = Math.max(0, dataStart - 1, text.size - length);
    const kept = withoutClosingBlanks(await slice(text, start, text.size), syntax);
    if (kept > 3 || start < dataStart || start === 0) return start + kept;
  }
}

export function cut(start: number, end: number, shardBytes: number): Range[] {
  return Array.from({ length: Math.max(0, Math.ceil((end - start) / shardBytes)) }, (_, index) => ({
    from: start + index * shardBytes,
    to: Math.min(end, start + (index + 1) * shardBytes),
  }));
}

/** What an earlier round has found out about a table, and a new plan must keep. */
export type EarlierResult = Partial<Pick<InputTable, "corrections" | "shardBytes">>;

export async function makePlan(
  inputs: readonly Input[],
  given: Settings,
  sizing: Sizing,
  known: readonly EarlierResult[] = [],
): Promise<Plan> {
  checkCombination(given);
  if (inputs.length === 0) throw new ConversionError("settings", "there is no input to convert");
  const withSchema = given.schema ? { ...heldSchema(given.schema).implied, ...given } : given;
  const parts = inputs.map((input, index) => ({
    name: input.name,
    readHead: headOf(input),
    corrections: known[index]?.corrections ?? {},
  }));
  const unaligned = (await sniffParts(parts, withSchema)).map((found, index) => ({
    ...found,
    ...required(inputs[index], "an input"),
  }));
  const { heading, alignments, findings } = alignParts(unaligned, withSchema);
  const sniffed = unaligned.map((table, index) => ({ ...table, ...alignments[index] }));
  const first = required(sniffed[0], "the first table");

  const settings = withImpliedMatrix(heading, first.gct, withSchema);
  const columns: readonly Column[] = chooseColumns(heading, settings);
  const isKept = (name: string): boolean => !settings.select || columns.some((column) => column.name === name);
  const blockBytes = sizing.blockBytes ?? blockBytesFor(first.width);
  const request = { columns, settings, blockBytes, maxRowBytes: sizing.maxRowBytes ?? MAX_ROW_BYTES };
  const sampled = partsToSample(sniffed);
  const samples: (Sample & { readonly size: number })[] = [];
  const ends: Pick<InputTable, "size" | "footer" | "isLimited">[] = [];
  const limit = settings.limit === undefined ? undefined : new RowLimit(settings.limit);
  for (const [index, table] of sniffed.entries()) {
    const { text, dataStart } = table;
    if (limit?.isReached) {
      ends.push({ size: dataStart, isLimited: true });
      continue;
    }
    if (!limit && typeof text === "function" && !sampled.has(index)) {
      ends.push({ size: 0 });
      continue;
    }
    const headBytes = dataStart + 4 * HEAD_SAMPLE_BYTES;
    const source = typeof text === "function" ? bufferSource(await headOf(table)(headBytes)) : text;
    const isWhole = source === text || source.size < headBytes;
    const footer = await (isWhole ? readFooter(source, table) : undefined)?.catch((error) => {
      throw about(table.name, error, inputs.length > 1);
    });
    const allRows = await endOfRows(footer ? section(source, 0, source.size - footer.bytes) : source, table);
    const limited = await limit?.endIn(section(source, 0, allRows), {
      ...request,
      table,
      maxCountedBytes: sizing.maxCountedBytes,
    });
    if (limit && limited === undefined && (table.isPartial || source !== text))
      throw new Error("internal error: too little of a stream was unpacked for --limit");
    const size = limited ?? allRows;
    ends.push(limited === undefined ? { size, ...(footer && { footer }) } : { size, isLimited: true });
    if (sampled.has(index) || limited !== undefined)
      samples.push({ size, ...(await sampleCells(section(source, 0, size), { ...request, table })) });
  }
  const facts = joinFacts(
    columns.length,
    samples.map(({ reports }) => reports),
  );
  const marks = {
    hasSemicolons: sniffed.every(({ syntax }) => syntax.delimiter === ";"),
    hasDecimalCommas: sniffed.some(({ hints }) => hints.hasDecimalCommas),
    hasNumberLists: sniffed.some(({ hints }) => hints.hasNumberLists),
  };
  const asked = { ...request, marks, mayBePair: heading.mayBePair };
  const kept = storageFor(asked, chooseTypes(asked, facts), facts);
  const growth = Math.max(...samples.map((sample) => sample.growthWith(kept.storage)));

  const tables = sniffed.map(({ text, ...table }, index): InputTable => {
    const { size: sampledSize, ...end } = required(ends[index], "a table's end");
    const isStreamed = typeof text === "function" && !end.isLimited;
    const size = isStreamed ? 0 : sampledSize;
    const wanted =
      known[index]?.shardBytes ??
      settings.shardSize ??
      sizing.shardBytes(isStreamed ? undefined : size, growth, blockBytes);
    const shardBytes = Math.ceil(Math.max(wanted, (isStreamed ? table.bytes : size) / sizing.maxShards));
    return {
      ...table,
      isStreamed,
      size,
      ...end,
      shardBytes,
      ranges: cut(table.dataStart, size, shardBytes),
      isScanning: false,
    };
  });
  const sampledRows = samples.reduce((sum, { size, rowsPerByte }) => sum + size * rowsPerByte, 0);
  const bytesOf = (texts: readonly { size: number }[]): number => texts.reduce((sum, { size }) => sum + size, 0);
  const estimatedRows = Math.round((sampledRows * bytesOf(ends)) / Math.max(1, bytesOf(samples)));
  const plan = {
    ...asked,
    ...kept,
    tables,
    growth,
    estimatedRows,
    findings: findings.flatMap((among) => among(isKept)),
  };
  if (settings.records) checkProposedFields(schemaOf(plan, plan.proposed).columns);
  return plan;
}
