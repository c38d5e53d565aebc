// What one invocation of unpack can do in its time and its memory.

import { ConversionError } from "../../../core/job/errors.ts";
import { MAX_ROW_BYTES, MiB } from "../../../core/job/limits.ts";
import { formatBytes } from "../../../core/job/text.ts";
import { CR, LF } from "../../../core/parsing.ts";
import type { ByteFormat } from "../../../core/unpacking.ts";
import { codecOf, TRANSCODED_BYTES_PER_SECOND } from "../../../core/unpacking.ts";
import type { Deployment } from "../../deployment/deployment.ts";
import { coreShare, NETWORK_BYTES_PER_SECOND, STEP_SECONDS } from "../../deployment/fan-out.ts";
import { USE_THE_CLI } from "../capacity.ts";
import type { RunSetup } from "../work/records.ts";

/**
 * The time from which the size limit is calculated. The margin allows for a CPU or network that is slower than
 * measured.
 */
const PLANNED_SECONDS = STEP_SECONDS - 100;
/** The time that unpacking may really take. The margin is for starting up, and for completing the upload. */
const MAX_SECONDS = STEP_SECONDS - 30;
/** The rate is not judged until this much time has passed, since start-up distorts it. */
const SECONDS_TO_JUDGE = 20;
/** Memory set aside for Node, the bundle and the parts that are being uploaded. */
const OTHER_MEMORY_BYTES = 384 * MiB;
/** The longest window that `xz -9` and `zstd -20` use. */
const LEAST_WINDOW_BYTES = 64 * MiB;

const REMEDY = `upload it as UTF-8, plain or compressed with bgzip, or ${USE_THE_CLI}`;

/**
 * The most text that one invocation can unpack. The times to download, unpack and upload are summed, although they
 * partly overlap.
 */
export function maxUnpackedBytes({ memoryBytes }: Deployment, byteFormat: ByteFormat): number {
  const { bytesPerSecond, usualRatio } = codecOf(byteFormat);
  const work = 1 / bytesPerSecond + (byteFormat.encoding === "utf-8" ? 0 : 1 / TRANSCODED_BYTES_PER_SECOND);
  const network = (1 / usualRatio + 1) / NETWORK_BYTES_PER_SECOND;
  return Math.floor(PLANNED_SECONDS / (work / coreShare(memoryBytes) + network));
}

/** Like `maxUnpackedBytes`, but also allows for an archive's compression, which may be slower than its table's. */
export function maxTextBytes(deployment: Deployment, { byteFormat, archive }: RunSetup): number {
  const formats = archive ? [byteFormat, { ...byteFormat, compression: archive.compression }] : [byteFormat];
  return Math.min(...formats.map((format) => maxUnpackedBytes(deployment, format)));
}

export function maxWindowBytes({ memoryBytes }: Deployment): number {
  return Math.max(LEAST_WINDOW_BYTES, memoryBytes - OTHER_MEMORY_BYTES);
}

export function checkUnpackedSize(bytes: number, maxBytes: number): void {
  if (bytes <= maxBytes) return;
  const most = formatBytes(maxBytes);
  throw new ConversionError("limit", `one function cannot unpack more than ${most} from such a file; ${REMEDY}`);
}

function checkPace(seconds: number, shareRead: number): void {
  const expected = seconds / shareRead;
  if (seconds < SECONDS_TO_JUDGE || expected <= MAX_SECONDS) return;
  const times = `about ${Math.ceil(expected / 60)} minutes, and one function has ${STEP_SECONDS / 60} for all its work`;
  throw new ConversionError("limit", `unpacking the file would take ${times}; ${REMEDY}`);
}

/** A shard would refuse such a line too, but only after all of it had been unpacked. */
function checkLineLength(bytes: number): void {
  if (bytes <= MAX_ROW_BYTES) return;
  const most = `${MAX_ROW_BYTES / MiB} MiB`;
  throw new ConversionError(
    "limit",
    `a line is longer than ${most}, the limit for a row; check that the file is a table`,
  );
}

/**
 * Yields the text unchanged, and throws as soon as it is clear that the run cannot succeed.
 * @param shareRead returns the fraction of the source that has been read, from 0 to 1
 */
export async function* withinLimits(
  text: AsyncIterable<Buffer>,
  maxBytes: number,
  shareRead: () => number,
): AsyncGenerator<Buffer> {
  const started = performance.now();
  let [bytes, unbroken] = [0, 0];
  for await (const piece of text) {
    bytes += piece.length;
    unbroken = piece.includes(LF) || piece.includes(CR) ? 0 : unbroken + piece.length;
    checkUnpackedSize(bytes, maxBytes);
    checkLineLength(unbroken);
    checkPace((performance.now() - started) / 1000, shareRead());
    yield piece;
  }
}
