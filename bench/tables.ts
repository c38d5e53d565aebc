// The results as Markdown, one block for each place in the docs that shows them.
import { formatBytes } from "../core/job/text.ts";
import { CASES, type Case, definitionOf } from "./cases.ts";
import { figure, memory, milliseconds, type Row, rate, spread, table, time, times, whole } from "./markdown.ts";
import { type Loading, PEERS, peerTitle, type Results, type Run, ratioOf, secondsOf } from "./results.ts";

const titleOf = (shape: Case, { bytes }: { bytes: number }) => `${definitionOf(shape).title}, ${formatBytes(bytes)}`;
const flagsTitle = (flags: string | undefined) =>
  flags === undefined ? "The rereading script's" : flags === "" ? "Default" : `\`${flags}\``;

const least = (runs: readonly Run[]): number => Math.min(...runs.map(({ seconds }) => seconds));

function shapes({ shapes }: Results): string | undefined {
  const rows = CASES.flatMap((shape): Row[] => {
    const result = shapes?.[shape];
    if (result === undefined) return [];
    const { cp, ...peers } = result.against;
    const ratios = PEERS.map((peer) => peers[peer]).map((pairs) => (pairs ? spread(pairs) : ""));
    const overCopying = cp ? times(least(cp.ours) / least(cp.theirs)) : "";
    return [[titleOf(shape, result), time(result.ours), memory(result.ours), ...ratios, overCopying]];
  });
  return shapes && table(["Input", "tsv2h5", "Peak memory", ...PEERS.map(peerTitle), "tsv2h5 ÷ `cp`"], rows);
}

function workers({ workers }: Results): string | undefined {
  if (workers === undefined) return undefined;
  const row = (count: string, runs: readonly Run[]) => [
    ...[count, formatBytes(workers.bytes), time(runs), rate(workers.bytes, runs), memory(runs)],
    spread({ ours: runs, theirs: workers.one }),
  ];
  return table(
    ["Workers", "Input", "Time", "Speed", "Peak memory", "Speed-up"],
    [row("1", workers.one), row("2", workers.two)],
  );
}

function scale({ scale }: Results): string | undefined {
  const rows = CASES.flatMap((shape): Row[] => {
    const result = scale?.[shape];
    if (result === undefined) return [];
    const { tenth, whole } = result;
    return [
      [
        titleOf(shape, result),
        time(whole),
        time(tenth),
        spread({ ours: tenth, theirs: whole }),
        memory(whole),
        memory(tenth),
      ],
    ];
  });
  return scale && table(["Input", "Time", "A tenth's time", "Ratio", "Peak memory", "A tenth's memory"], rows);
}

function readingBack({ readingBack }: Results): string | undefined {
  const rows = readingBack?.map(({ task, shape, bytes, ours }) => [
    ...[`\`${task}\``, titleOf(shape, { bytes })],
    ...[time(ours), rate(bytes, ours), memory(ours)],
  ]);
  return rows && table(["Command", "Input", "Time", "Speed", "Peak memory"], rows, 2);
}

function rereading({ rereading }: Results): string | undefined {
  const rows = rereading?.map(({ rows, bytes, ours, theirs }) => [
    ...[formatBytes(bytes), whole(rows), time([theirs]), time([ours])],
    times(theirs.seconds / ours.seconds),
  ]);
  return rows && table(["Input", "Rows", "The rereading script", "tsv2h5", "Time against tsv2h5"], rows);
}

function startup({ startup }: Results): string | undefined {
  if (startup === undefined) return undefined;
  const { bytes, ours, node } = startup;
  return `Converting ${formatBytes(bytes)} takes ${time(ours)} and ${memory(ours)}. Node with an empty script takes ${time(node)} and ${memory(node)}.`;
}

const READ_PATTERNS = [
  ["random", "Random row"],
  ["randomKeptOpen", "Random row, datasets kept open"],
  ["inOrder", "Row by row"],
  ["blocks", "Blocks of 1,024"],
  ["scan", "Scan"],
] as const;

function reads({ reads }: Results): string | undefined {
  const [theirs, ours] = [reads?.find(({ flags }) => flags === undefined), reads?.find(({ flags }) => flags === "")];
  if (reads === undefined || theirs === undefined || ours === undefined) return undefined;
  const patterns = READ_PATTERNS.map(([pattern]) => pattern);
  return table(
    ["Layout", "TSV", "Size ÷ TSV", ...READ_PATTERNS.map(([, title]) => title)],
    [
      ...reads.map(({ flags, bytes, outputBytes, costs }) => [
        ...[flagsTitle(flags), formatBytes(bytes), (outputBytes / bytes).toFixed(2)],
        ...patterns.map((pattern) => `${figure(costs[pattern])} µs`),
      ]),
      [
        "The script's time ÷ the default's",
        "",
        "",
        ...patterns.map((pattern) => times(theirs.costs[pattern] / ours.costs[pattern])),
      ],
    ],
  );
}

function wideReads({ wideReads }: Results): string | undefined {
  const rows = wideReads?.map(({ flags, rows, bytes, outputBytes, costs }) => [
    ...[flagsTitle(flags), whole(rows), (outputBytes / bytes).toFixed(2)],
    ...[costs.row, costs.column].map((cost) => `${figure(cost)} ms`),
  ]);
  return rows && table(["Layout", "Rows", "Size ÷ TSV", "One row", "One column"], rows);
}

function training({ training }: Results): string | undefined {
  if (training === undefined) return undefined;
  const { ours, arrow, h5py } = training;
  const perSecond = (rate: number | undefined) => (rate === undefined ? "" : whole(Number(rate.toPrecision(3))));
  const row = (title: string, costs: typeof ours) => [
    ...[
      title,
      `${figure(costs.rowMicros)} µs`,
      times(costs.rowMicros / ours.rowMicros),
      `${figure(costs.firstMicros)} µs`,
    ],
    ...[perSecond(costs.loaderRate), perSecond(costs.batchesRate)],
    ...[`${costs.openSeconds.toFixed(2)} s`, formatBytes(costs.privateBytes)],
  ];
  const readers = table(
    [
      "Reader",
      "Random row",
      "Against tsv2h5",
      "First rows",
      "DataLoader, pairs/s",
      "With `batches`",
      "Opening",
      "Private memory",
    ],
    [
      row("**`tsv2h5.open`**", ours),
      row("pyarrow, on memory-mapped Arrow files", arrow),
      row('h5py, as `f["input"][i]`', h5py),
    ],
  );
  return `${readers}\n\n${whole(training.rows)} sentence pairs in ${training.files} files, from ${formatBytes(training.bytes)} of text.`;
}

function large({ large, anndata }: Results): string | undefined {
  const rows: Row[] = [];
  const add = (title: string, run: Run) => rows.push([title, time([run]), memory([run])]);
  if (large) {
    add(
      `${whole(large.rows)} sentence pairs, ${formatBytes(large.bytes)} in and ${formatBytes(large.outputBytes)} out`,
      large.whole,
    );
    add("A tenth of those rows", large.tenth);
  }
  if (anndata) {
    const size = `${whole(anndata.columns)} columns by ${whole(anndata.rows)} rows, ${formatBytes(anndata.bytes)}`;
    add(`${size} before gzip, with \`--anndata\``, anndata.run);
  }
  return rows.length === 0 ? undefined : table(["Input", "Time", "Peak memory"], rows);
}

function compact({ compact }: Results): string | undefined {
  if (compact === undefined) return undefined;
  return table(
    ["Input", "tsv2h5's time", "Its peak memory", "Its output", "DuckDB's time ÷ tsv2h5's", "Output ÷ Parquet's"],
    Object.entries(compact).map(([shape, { bytes, ours, theirs, outputBytes }]) => [
      `\`${shape}\`, ${formatBytes(bytes)}`,
      time(ours),
      memory(ours),
      formatBytes(outputBytes.ours),
      spread({ ours, theirs }),
      (outputBytes.ours / outputBytes.theirs).toFixed(2),
    ]),
    1,
  );
}

const LOADING_TASKS = {
  pandas: ["`to_pandas()`", "`read_parquet`"],
  arrow: ["`to_arrow()`", "`read_table`"],
  duckdb: ["The last day, from DuckDB", "DuckDB"],
  polars: ["The last day, from polars", "DuckDB"],
} as const;

/** How many times as long ours took. */
function oursOverTheirs({ ours, theirs }: Record<"ours" | "theirs", readonly number[]>): string {
  const asRuns = (rounds: readonly number[]) => rounds.map((seconds) => ({ seconds, peakBytes: 0 }));
  return spread({ ours: asRuns(theirs), theirs: asRuns(ours) });
}

function loading({ loading }: Results): string | undefined {
  if (loading === undefined) return undefined;
  const nameOf = ({ shape, bytes }: Pick<Loading, "shape" | "bytes">) => `\`${shape}\`, ${formatBytes(bytes)}`;
  const speeds = table(
    ["Input", "Task", "On Parquet", "tsv2h5's time", "Parquet's time", "tsv2h5's ÷ Parquet's"],
    loading.flatMap((own) =>
      own.tasks.map((timed) => [
        nameOf(own),
        ...LOADING_TASKS[timed.task],
        milliseconds(timed.ours),
        milliseconds(timed.theirs),
        oursOverTheirs(timed),
      ]),
    ),
    3,
  );
  const scans = table(
    ["Input", "A scan's peak memory", "For a tenth of the rows"],
    loading.map((own) => [nameOf(own), formatBytes(own.scanPeakBytes.whole), formatBytes(own.scanPeakBytes.tenth)]),
  );
  return `${speeds}\n\n${scans}`;
}

function lists({ lists }: Results): string | undefined {
  if (lists === undefined) return undefined;
  const converting = ["Time", "Peak memory", "DuckDB's time ÷ tsv2h5's", "Output ÷ Parquet's"];
  return table(
    ["Input", "Layout", ...converting, "`to_arrow()`", "Its time ÷ `read_table`'s"],
    Object.entries(lists).flatMap(([shape, { bytes, layouts }]) =>
      layouts.map(({ flags, ours, theirs, outputBytes, toArrow }) => [
        `\`${shape}\`, ${formatBytes(bytes)}`,
        flagsTitle(flags),
        time(ours),
        memory(ours),
        spread({ ours, theirs }),
        (outputBytes.ours / outputBytes.theirs).toFixed(2),
        milliseconds(toArrow.ours),
        oursOverTheirs(toArrow),
      ]),
    ),
    2,
  );
}

function sparse({ sparse }: Results): string | undefined {
  if (sparse === undefined) return undefined;
  const { rows, bytes, ours, theirs, outputBytes } = sparse;
  const measures = (runs: readonly Run[], size: number) => [
    `${runs.length}`,
    time(runs),
    memory(runs),
    formatBytes(size),
  ];
  return table(
    ["Input", "Program", "Runs", "Time", "Peak memory", "Output", "Time against tsv2h5"],
    [
      [
        `${whole(rows)} by ${whole(rows)}, ${formatBytes(bytes)}`,
        "**tsv2h5**",
        ...measures(ours, outputBytes.ours),
        "",
      ],
      ["", "anndata", ...measures([theirs], outputBytes.theirs), times(theirs.seconds / secondsOf(ours))],
    ],
    2,
  );
}

function machine({ machine }: Results): string | undefined {
  return machine && `Measured on ${machine.hardware}, with ${machine.software}.`;
}

const HEADLINE_CASES: readonly Case[] = ["text", "numbers", "mixed", "gzip"];

/** For the README: a few shapes against their fastest peers, and `--compact` against DuckDB. */
function headline({ shapes, compact = {}, machine }: Results): string | undefined {
  const rows = HEADLINE_CASES.flatMap((shape): Row[] => {
    const result = shapes?.[shape];
    const rivals = PEERS.flatMap((peer) => {
      const pairs = result?.against[peer];
      return pairs ? [{ peer, pairs }] : [];
    });
    const [fastest] = rivals.toSorted((a, b) => ratioOf(a.pairs) - ratioOf(b.pairs));
    if (result === undefined || fastest === undefined) return [];
    const title = titleOf(shape, result);
    return [[title, peerTitle(fastest.peer), time(result.ours), memory(result.ours), spread(fastest.pairs)]];
  });
  for (const [shape, pairs] of Object.entries(compact)) {
    const title = `A table of ${shape} with \`--compact\`, ${formatBytes(pairs.bytes)}`;
    rows.push([title, peerTitle("duckdb"), time(pairs.ours), memory(pairs.ours), spread(pairs)]);
  }
  if (rows.length === 0) return undefined;
  const header = ["Input", "Fastest peer", "tsv2h5's time", "Its peak memory", "The peer's time ÷ tsv2h5's"];
  return `${table(header, rows, 2)}\n\nWhole processes${machine ? `, on ${machine.hardware}` : ""}. A ratio is the median of paired runs, with their range.`;
}

const BLOCKS = {
  headline,
  machine,
  shapes,
  workers,
  scale,
  readingBack,
  rereading,
  startup,
  reads,
  wideReads,
  compact,
  sparse,
  training,
  loading,
  lists,
  large,
};

/** The blocks that there are results for, by name. */
export function blocksOf(results: Results): ReadonlyMap<string, string> {
  return new Map(
    Object.entries(BLOCKS).flatMap(([name, render]) => {
      const block = render(results);
      return block === undefined ? [] : [[name, block]];
    }),
  );
}
