import { type FileHandle, open, rename, rm } from "node:fs/promises";
import { basename } from "node:path";
import { ConversionError, codeOf } from "../../core/job/errors.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { forShell, printable, printableLines, slicesOf } from "../../core/job/text.ts";
import { checkReplaceable, flushIfReplacing, InputFiles } from "../../library/destinations/destination.ts";
import { RoundTrip } from "../../library/export/round-trip.ts";
import { tsvOf } from "../../library/export/tsv.ts";
import { withTable } from "../../library/reader/open.ts";
import { interruptibly } from "../interrupt.ts";
import { say } from "../messages.ts";
import { print } from "../print.ts";

interface ExportOptions {
  readonly output?: string;
  readonly force?: boolean;
}

function checkDestination(path: string, input: string, force: boolean): void {
  if (!parseS3Url(path)) checkReplaceable(path, new InputFiles([input]), force);
  else throw new ConversionError("output", `${printable(path)} is not a path: pipe the export to \`aws s3 cp - URL\``);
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
async function save(path: string, pieces: Iterable<Buffer>, signal: AbortSignal): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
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

/** A terminal would obey the control characters in a cell, so it gets them as escapes, and a note that says so. */
function* forTerminal(pieces: Iterable<Buffer>): Generator<string> {
  let isExact = true;
  for (const piece of pieces) {
    for (const slice of slicesOf(piece.toString())) {
      const shown = printableLines(slice);
      isExact &&= shown === slice;
      yield shown;
    }
  }
  if (!isExact) say("note: control characters are shown as escapes; for the exact values, give -o or use a pipe");
}

export async function exportTable(location: string, { output = "-", force = false }: ExportOptions): Promise<void> {
  if (output !== "-") checkDestination(output, location, force);
  await withTable(location, async ({ table, catalog }) => {
    const roundTrip = new RoundTrip(table.columns, basename(output));
    const pieces = tsvOf(catalog, roundTrip);
    if (output !== "-") await interruptibly((signal) => save(output, pieces, signal));
    else if (!(await print(process.stdout.isTTY ? forTerminal(pieces) : pieces))) return;
    const flags = (await roundTrip.flags()).map(forShell).join(" ");
    if (flags !== "") say(`note: to convert this back to the same values, give ${flags}`);
  });
}
