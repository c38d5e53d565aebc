// `--limit` on inputs that can be read only from their start.
import { about, type NeededStart, neededStart, Spool } from "../../core/engine/index.ts";
import { ConversionError } from "../../core/job/errors.ts";
import { KiB } from "../../core/job/limits.ts";
import type { Settings } from "../../core/job/settings.ts";
import { type Source, section } from "../../core/job/source.ts";
import { archiveKindOf, detectByteFormat, isPlainUtf8, PLAIN, unpack } from "../../core/unpacking.ts";
import type { Scratch } from "../scratch.ts";
import { describeSource } from "./find.ts";
import type { OpenInput } from "./locations.ts";

type Text = Pick<OpenInput, "name" | "source" | "byteFormat">;

/** A later input of a merge is sniffed alone here, so its header may be counted as a row. */
const SPARE_ROWS = 1;
const FIRST_CHECK_BYTES = 256 * KiB;
const GROWTH_BETWEEN_CHECKS = 1.5;

function measure({ name, source, byteFormat }: Text, settings: Settings, rows: number): Promise<NeededStart> {
  return neededStart({ name, open: (pieceBytes) => unpack(source, byteFormat, pieceBytes) }, settings, rows);
}

/**
 * Returns a function to call as a pipe's bytes arrive. Once they hold the wanted rows, it returns how many bytes to keep.
 * It checks only at fixed sizes, so that number does not depend on timing.
 */
export function pipeLimit(name: string, settings: Settings): (received: Source) => Promise<number | undefined> {
  const { limit } = settings;
  let size = FIRST_CHECK_BYTES;
  async function suffices(source: Source, rows: number): Promise<boolean> {
    try {
      if (await archiveKindOf(source, name)) return false;
      const byteFormat = await detectByteFormat(source, settings);
      return !(await measure({ name, source, byteFormat }, settings, rows)).metEnd;
    } catch (error) {
      // The start of a compressed file looks like one that was cut short.
      if (error instanceof ConversionError && error.kind === "input") return false;
      throw error;
    }
  }
  return async (received) => {
    for (; limit !== undefined && size <= received.size; size = Math.ceil(size * GROWTH_BETWEEN_CHECKS))
      if (await suffices(section(received, 0, size), limit + SPARE_ROWS)) return size;
    return undefined;
  };
}

const isStreamed = ({ address, byteFormat }: OpenInput): boolean => !(address && isPlainUtf8(byteFormat));

/** Replaces each streamed input with a scratch file that holds as much of its text as the limit may need. */
export async function withinLimit(
  inputs: readonly OpenInput[],
  settings: Settings,
  scratch: Scratch,
  signal: AbortSignal | undefined,
): Promise<readonly OpenInput[]> {
  const { limit, skipFooter = 0 } = settings;
  const last = inputs.findLastIndex(isStreamed);
  if (limit === undefined || last < 0) return inputs;
  const spool = new Spool(scratch.openUnnamed());

  async function unpacked(input: OpenInput, { open, metEnd }: NeededStart): Promise<OpenInput> {
    const start = spool.size;
    for await (const piece of open()) {
      signal?.throwIfAborted();
      spool.append(piece);
    }
    const size = spool.size - start;
    return {
      ...input,
      address: { within: { descriptor: spool.descriptor, size: spool.size }, start, size },
      source: section(spool.source(), start, size),
      byteFormat: PLAIN,
      original: { bytes: input.source.size, byteFormat: input.byteFormat, isPartial: !metEnd },
    };
  }

  const limited = [...inputs];
  // Upper bound on the remaining rows.
  let rowsLeft = limit;
  for (const [index, input] of inputs.slice(0, last + 1).entries()) {
    if (rowsLeft === 0) break;
    try {
      const spare = index === 0 ? 0 : SPARE_ROWS;
      const measured = await measure(input, settings, rowsLeft + spare);
      if (isStreamed(input)) limited[index] = await unpacked(input, measured);
      // A count that met the end may include the footer's lines, or a last line that counts the rows.
      const doubtful = spare + (measured.metEnd ? Math.max(1, skipFooter) : 0);
      rowsLeft -= Math.max(0, measured.rows - doubtful);
    } catch (error) {
      throw about(describeSource(input.report), error, inputs.length > 1);
    }
  }
  return limited;
}
