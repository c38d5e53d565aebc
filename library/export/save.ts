// Writes an export to a file, whole or not at all.
import { type FileHandle, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { ConversionError, codeOf } from "../../core/job/errors.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { checkPromisedFormat } from "../../core/job/promised-format.ts";
import { printable } from "../../core/job/text.ts";
import { checkReplaceable, InputFiles } from "../destinations/destination.ts";
import { flushIfReplacing } from "../destinations/file-destination.ts";
import { clearAbandoned, Scratch } from "../scratch.ts";

/** Throws unless the export of these files may be written to `path`. */
export function checkExportPath(path: string, inputs: readonly string[], force: boolean): void {
  if (!parseS3Url(path)) checkReplaceable(path, new InputFiles(inputs), force);
  else throw new ConversionError("output", `${printable(path)} is not a path: pipe the export to \`aws s3 cp - URL\``);
  checkPromisedFormat(path, "TSV");
}

async function writeWhole(file: FileHandle, piece: Buffer): Promise<void> {
  for (let done = 0; done < piece.length; ) done += (await file.write(piece, done)).bytesWritten;
}

/** Each piece is written, on another thread, while the next is being made. */
async function writePieces(path: string, pieces: Iterable<Buffer>, signal: AbortSignal): Promise<void> {
  const file = await open(path, "w");
  let writing = Promise.resolve();
  try {
    for (const piece of pieces) {
      await writing;
      signal.throwIfAborted();
      writing = writeWhole(file, piece);
    }
  } finally {
    await writing.finally(() => file.close());
  }
}

/** Writes beside the destination first, so that a failure leaves no partial file. */
export async function saveExport(path: string, pieces: Iterable<Buffer>, signal: AbortSignal): Promise<void> {
  clearAbandoned(dirname(path));
  const partial = new Scratch(dirname(path)).path();
  try {
    await writePieces(partial, pieces, signal);
    await flushIfReplacing(partial, path);
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    const code = codeOf(error);
    if (code === undefined) throw error;
    throw new ConversionError(
      "output",
      `${printable(path)} cannot be written (${code === "ENOENT" ? "no such folder" : code})`,
    );
  }
}
