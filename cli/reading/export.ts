import { basename } from "node:path";
import { forShell, printableLines, slicesOf } from "../../core/job/text.ts";
import { checkExportPath, RoundTrip, saveExport, tsvOf } from "../../library/export/index.ts";
import { interruptibly } from "../interrupt.ts";
import { say } from "../messages.ts";
import { print } from "../print.ts";
import { withOutput } from "./open.ts";

interface ExportOptions {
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

export async function exportTable(location: string, { output = "-", force = false }: ExportOptions): Promise<void> {
  if (output !== "-") checkExportPath(output, location, force);
  await withOutput(location, async ({ table, catalog }) => {
    const roundTrip = new RoundTrip(table.columns, basename(output));
    const pieces = tsvOf(catalog, roundTrip);
    if (output !== "-") await interruptibly((signal) => saveExport(output, pieces, signal));
    else if (!(await print(process.stdout.isTTY ? forTerminal(pieces) : pieces))) return;
    const flags = (await roundTrip.flags()).map(forShell).join(" ");
    if (flags !== "") say(`note: to convert this back to the same values, give ${flags}`);
  });
}
