import { basename } from "node:path";
import { forShell, printableLines, slicesOf } from "../../core/job/text.ts";
import { checkExportPath, RoundTrip, saveExport, tsvOf } from "../../library/export/index.ts";
import type { JoinSettings } from "../../library/reader/index.ts";
import { interruptibly } from "../interrupt.ts";
import { say } from "../messages.ts";
import { print } from "../print.ts";
import { withOutputs } from "./open.ts";

export interface ExportOptions {
  readonly limit?: number;
  readonly output?: string;
  readonly force?: boolean;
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

export async function exportTable(
  locations: readonly string[],
  settings: JoinSettings,
  { output = "-", force = false, limit }: ExportOptions,
): Promise<void> {
  if (output !== "-") checkExportPath(output, locations, force);
  await withOutputs(locations, settings, async (stored) => {
    if (output !== "-")
      checkExportPath(
        output,
        stored.files.map(({ location }) => location),
        force,
      );
    const roundTrip = new RoundTrip(stored.table.columns, basename(output));
    const pieces = tsvOf(stored, roundTrip, limit);
    if (output !== "-") await interruptibly((signal) => saveExport(output, pieces, signal));
    else if (!(await print(process.stdout.isTTY ? forTerminal(pieces) : pieces))) return;
    const flags = (await roundTrip.flags()).map(forShell).join(" ");
    if (flags !== "") say(`note: to convert this back to the same values, give ${flags}`);
  });
}
