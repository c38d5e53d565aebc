/*
 * The records that a run keeps in its work area.
 *
 *   key                   written by     holds
 *   job                   plan           the settings, and the source's size and byte format
 *   unpacked              unpack         the blob of UTF-8 text, if the source is compressed or not UTF-8
 *   skipped               unpack         notes on the members that were skipped, if the source is an archive
 *   blocks                settle         where the text lies in a BGZF source, which is then not unpacked
 *   rounds/N              plan, settle   what round N does: index blocks, read ranges, or place them
 *   uploads/N             settle         the multipart upload of a place round
 *   results/N/TASK        shard, place   a range's index, a shard's report, or where a task's chunks went
 *   progress/N/STEP/TASKS plan, settle   nothing: its name tells `tsv2h5 status` what round N has to do
 *   errors/N/TASK/KIND    shard, place   a task's error, for fail to report
 *   success               finish         the report, written before the output is completed
 *
 * `uploads`, `errors` and `success` are portable: they are all that it takes to end a run that another build began.
 *
 * The records name blobs, which hold the large data: shards, the skeleton, kept chunks and pieces of the rejects file.
 */

import type {
  Layout,
  PlacedChunks,
  PlaceTask,
  Plan,
  ShardFile,
  ShardReport,
  Skeleton,
} from "../../../core/engine/index.ts";
import type { BlockIndex, FileRange, RangeIndex } from "../../../core/input/bytes/block-index.ts";
import type { Finding } from "../../../core/job/diagnostics.ts";
import type { Failure } from "../../../core/job/errors.ts";
import type { Compression, Report } from "../../../core/job/report.ts";
import type { Settings } from "../../../core/job/settings.ts";
import type { Metadata, Multipart, Part } from "../../../core/store/index.ts";
import type { ArchiveKind, ByteFormat } from "../../../core/unpacking.ts";
import type { PartLayout } from "../multipart/part-layout.ts";
import type { StepFailure } from "../step-error.ts";
import type { Blob, RecordKey } from "./work-area.ts";

export interface ArchiveSetup {
  readonly kind: ArchiveKind;
  /** The compression of the archive itself. A zip counts as gzip, since it unpacks at the same speed. */
  readonly compression: Compression;
  readonly member: string;
  readonly memberBytes: number;
}

/** What plan decides once for the whole run. */
export interface RunSetup {
  readonly settings: Settings;
  readonly sourceBytes: number;
  /** The table's byte format. If the source is an archive, the table is its member. */
  readonly byteFormat: ByteFormat;
  readonly archive?: ArchiveSetup;
  /**
   * Whether the source starts as BGZF and holds UTF-8, so that shards may be able to read it without an unpack step.
   */
  readonly mayBeIndexed: boolean;
  readonly outputKey: string;
}

export interface StoredShard extends Pick<ShardFile, "spans"> {
  readonly blob: Blob;
}

export type ShardResult = ShardReport & { readonly round: number; readonly file?: StoredShard };

/** A first round in which shard tasks find the blocks of a BGZF source. */
export interface IndexRound {
  readonly does: "index";
  readonly sourceBytes: number;
  readonly ranges: readonly FileRange[];
}

/** A round in which shard tasks read ranges of the text. */
export interface ReadRound {
  readonly does: "read";
  readonly plan: Plan;
  /** For each range, the round in which its shard runs or ran. */
  readonly rounds: readonly number[];
}

/** A round in which place tasks send the settled shards to one multipart upload. */
export interface PlaceRound {
  readonly does: "place";
  /** How many multipart uploads were lost before this round's. */
  readonly lostMultiparts: number;
  readonly layout: Layout;
  /** Each range's shard, or undefined if the range needed no file. */
  readonly files: readonly (StoredShard | undefined)[];
  readonly skeleton: Blob;
  readonly openFields: Skeleton["openFields"];
  /** The shards that each place task handles. */
  readonly tasks: readonly PlaceTask[];
  readonly parts: PartLayout;
}

export type RunRound = IndexRound | ReadRound | PlaceRound;

/** The result of one place task. */
export interface Placed extends Omit<PlacedChunks, "address"> {
  readonly kept?: Blob;
  readonly parts: readonly Part[];
  readonly rejects?: Blob;
}

/** What is needed to end the run once its output is in place. */
export interface Success {
  readonly outputKey: string;
  readonly report: Report;
  /** The pieces of the rejects file, in order. The list is empty if no row was skipped. */
  readonly rejects: readonly Blob[];
  readonly metadata: Metadata;
}

export const MULTIPARTS = "uploads/";
export const ERRORS = "errors/";
export const PROGRESS = "progress/";
export const REJECTS = "rejects/";

export const setupKey: RecordKey<RunSetup> = { name: "job" };
export const unpackedKey: RecordKey<Blob> = { name: "unpacked" };
export const skippedKey: RecordKey<readonly Finding[]> = { name: "skipped" };
export const blockIndexKey: RecordKey<BlockIndex> = { name: "blocks" };
export const roundKey = (round: number): RecordKey<RunRound> => ({ name: `rounds/${round}` });
export const multipartKey = (round: number): RecordKey<Multipart> => ({
  name: `${MULTIPARTS}${round}`,
  isPortable: true,
});
export const successKey: RecordKey<Success> = { name: "success", isPortable: true };

export const progressKey = (round: number, step: string, tasks: number): RecordKey<null> => ({
  name: `${PROGRESS}${round}/${step}/${tasks}`,
});

export const resultsFolder = (round: number) => `results/${round}/`;
export const resultName = (round: number, task: number) => `${resultsFolder(round)}${task}`;
export const rangeIndexKey = (round: number, task: number): RecordKey<RangeIndex> => ({
  name: resultName(round, task),
});
export const shardKey = (round: number, task: number): RecordKey<ShardResult> => ({ name: resultName(round, task) });
export const placedKey = (round: number, task: number): RecordKey<Placed | "lost"> => ({
  name: resultName(round, task),
});
export const errorKey = (round: number, task: number, kind: Failure["kind"]): RecordKey<StepFailure> => ({
  name: `${ERRORS}${round}/${task}/${kind}`,
  isPortable: true,
});
