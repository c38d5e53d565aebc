// Reads one range of a table: finds its first row, then feeds the kernel a block at a time.

import { byteOrderMarkLength } from "../input/bytes/signatures.ts";
import { KiB } from "../job/limits.ts";
import type { Source } from "../job/source.ts";
import { AT_LIMIT, GROUP_FULL, QUOTE_UNFINISHED } from "./assembly/codes.ts";
import { Tallies } from "./assembly/tallies.ts";
import { shownText } from "./bad-rows.ts";
import { GroupReader } from "./group.ts";
import { type Kernel, withKernel } from "./instance.ts";
import { countedNonZeros } from "./matrices.ts";
import { loadRequest, readColumns } from "./records.ts";
import type { Range, RangeReport, ReadRequest, Sink } from "./request.ts";
import { AT_ROW, Automaton } from "./states.ts";
import { Window } from "./window.ts";

/** How far past a range's end its last row is expected to run. */
const OVERSHOOT = 4 * KiB;
/** Fraction of a block that is read before a range, to find its first row. */
const LOOKBACK_FRACTION = 1 / 32;

function firstOffset({ table, blockBytes }: ReadRequest, { from, state }: Range): number {
  return state === undefined ? Math.max(table.dataStart, from - Math.ceil(blockBytes * LOOKBACK_FRACTION)) : from;
}

async function findStart(
  kernel: Kernel,
  window: Window,
  request: ReadRequest,
  { from, to, state }: Range,
): Promise<number | undefined> {
  const { syntax, dataStart } = request.table;
  const automaton = new Automaton(kernel, window, syntax, request.blockBytes);
  const known = state ?? (window.start === dataStart ? (await automaton.statesAt(from))[AT_ROW] : undefined);
  return automaton.seekRow(from, to, known ?? (await automaton.guess(from, to)));
}

/** Returns where the last row ends. */
async function readRows(
  kernel: Kernel,
  window: Window,
  groups: GroupReader,
  request: ReadRequest,
  start: number,
  to: number,
  sink: Sink,
): Promise<number> {
  const { blockBytes, maxRowBytes, table } = request;
  const newline = table.syntax.newline.charCodeAt(0);
  let at = start;
  /** How many bytes of the row at `at` were read without reaching its end. */
  let unfinished = 0;
  while (true) {
    // A file's last line may lack its line end, so one is supplied once the rest has been read.
    const supplied = unfinished > 0 && window.isAtEnd ? 1 : 0;
    const ahead = Math.max(to, window.end) + Math.max(Math.min(blockBytes, OVERSHOOT), unfinished);
    await window.move(at, Math.min(ahead, at + Math.min(maxRowBytes + 1, Math.max(blockBytes, 2 * unfinished))));
    const end = window.addressOf(window.end) + supplied;
    kernel.bytes.fill(newline, end - supplied, end + 1);

    let status = GROUP_FULL;
    const before = at;
    while (status === GROUP_FULL && groups.rowsLeft > 0 && !groups.bad.stopped) {
      status = groups.read(window.addressOf(at), window.addressOf(Math.min(to, window.end)), end);
      at = Math.min(window.end, window.offsetOf(kernel.exports.position.value));
    }
    sink.progress?.(at - before);
    if (groups.bad.stopped || groups.correction || at >= to || groups.rowsLeft === 0) return at;

    unfinished = status === AT_LIMIT ? 0 : window.end - at;
    if (!supplied && unfinished <= maxRowBytes) continue;
    const line = kernel.exports.lines.value + 1;
    const isQuoted = status === QUOTE_UNFINISHED;
    const raw = kernel.bytes.subarray(window.addressOf(at), window.addressOf(window.end));
    const rowStart = window.addressOf(at) + (table.syntax.keepsMarks ? 0 : byteOrderMarkLength(raw));
    const kind = supplied ? "unfinished" : isQuoted ? "quote-too-long" : "too-long";
    if (isQuoted && table.syntax.quotes === "trial") groups.correction = { kind: "quotesAreData", line };
    else if (isQuoted && table.watched.includes("escapedQuote") && kernel.exports.hasEscapedQuotes(rowStart, end))
      groups.correction = { kind: "escapedQuote", line };
    else groups.bad.take([{ rowError: { kind, line, text: shownText(raw) }, raw }]);
    return at;
  }
}

function readRowTallies({ bytes, exports }: Kernel): Tallies {
  const tallies = new Tallies();
  for (const [index, name] of Object.keys(tallies).entries())
    Reflect.set(tallies, name, bytes.readDoubleLE(exports.tallyArea.value + 8 * index));
  return tallies;
}

export function readRange(source: Source, request: ReadRequest, range: Range, sink: Sink): Promise<RangeReport> {
  return withKernel(async (kernel) => {
    const areas = loadRequest(kernel, request);
    const window = new Window(kernel, source, areas.end, firstOffset(request, range));
    const groups = new GroupReader(kernel, request, areas, sink);
    kernel.exports.setBlocksBefore(request.table.blocksBefore?.[range.from] ?? 0);
    const start = await findStart(kernel, window, request, range);
    const end = start === undefined ? range.to : await readRows(kernel, window, groups, request, start, range.to, sink);
    const { exports } = kernel;
    const { rows, heapBytes, cellBytes, correction, bad } = groups;
    // A merge makes thousands of reports, and adding to a copy of the tallies is quicker than spreading them in.
    return Object.assign(
      { ...readRowTallies(kernel) },
      {
        ...(start !== undefined && { start }),
        end,
        stopped: bad.stopped || correction !== undefined,
        ...(bad.rowError && { rowError: bad.rowError }),
        ...(correction && { correction }),
        rows,
        heapBytes,
        cellBytes,
        hasNulSymbol: groups.hasNulSymbol,
        skippedRows: bad.skippedRows,
        skippedLines: bad.skippedLines,
        firstSkippedLine: bad.firstSkippedLine,
        lines: exports.lines.value,
        examples: groups.host.reportedExamples(),
        ...readColumns(kernel, request, areas),
        ...countedNonZeros(kernel, request, areas.columns),
      },
    );
  });
}
