// The results as Markdown, one block for each place in the docs that shows them.
import { formatBytes } from "../core/job/text.ts";
import { CASES, type Case, definitionOf } from "./cases.ts";
import {
  type Loading,
  median,
  type Pairs,
  PEERS,
  peakOf,
  type Results,
  type Run,
  ratioOf,
  ratiosOf,
  secondsOf,
} from "./results.ts";

type Row = readonly string[];

function table(header: Row, rows: readonly Row[], textColumns = 1): string {
  const rule = header.map((_, at) => (at < textColumns ? "---" : "--:"));
  return [header, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const figure = (value: number) => value.toLocaleString("en-US", { maximumSignificantDigits: value < 1000 ? 3 : 4 });
const whole = (value: number) => value.toLocaleString("en-US");
const time = (runs: readonly Run[]) => `${secondsOf(runs).toFixed(2)} s`;
const milliseconds = (rounds: readonly number[]) => `${figure(1000 * median(rounds))} ms`;
const memory = (runs: readonly Run[]) => formatBytes(peakOf(runs));
const rate = (bytes: number, runs: readonly Run[]) => `${whole(Math.round(bytes / 1e6 / secondsOf(runs)))} MB/s`;
const times = (ratio: number) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;
const titleOf = (shape: Case, { bytes }: { bytes: number }) => `${definitionOf(shape).title}, ${formatBytes(bytes)}`;

/** The median of the rounds' ratios, and the least and the greatest. */
function spread(pairs: Pairs): string {
  const ratios = ratiosOf(pairs);
  const range = [Math.min(...ratios), Math.max(...ratios)].map((ratio) => times(ratio).slice(0, -1));
  return ratios.length > 1 ? `${times(ratioOf(pairs))} (${range.join("–")})` : times(ratioOf(pairs));
}

const flagsTitle = (flags: string | undefined) =>
  flags === undefined ? "The rereading script's" : flags === "" ? "Default" : `\`${flags}\``;

function shapes({ shapes }: Results): string | undefined {
  if (shapes === undefined) return undefined;
  const rows = CASES.flatMap((shape): Row[] => {
    const result = shapes[shape];
    if (result === undefined) return [];
    const measures = (runs: readonly Run[]) => [`${runs.length}`, time(runs), rate(result.bytes, runs), memory(runs)];
    const others = ([...PEERS, "cp"] as const).flatMap((peer) => {
      const pairs = result.against[peer];
      return pairs ? [["", peer === "cp" ? "`cp`" : `${peer} + h5py`, ...measures(pairs.theirs), spread(pairs)]] : [];
    });
    return [[titleOf(shape, result), "**tsv2h5**", ...measures(result.ours), ""], ...others];
  });
  return table(["Input", "Program", "Runs", "Time", "Speed", "Peak memory", "Time against tsv2h5"], rows, 2);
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
  const rows = readingBack?.map(({ task, shape, bytes, ours, theirs }) => [
    ...[`\`${task}\``, titleOf(shape, { bytes }), time(ours), rate(bytes, ours), memory(ours)],
    theirs ? spread({ ours, theirs }) : "",
  ]);
  return (
    rows && table(["Command", "Input", "Time", "Speed", "Peak memory", "The earlier release's time ÷ this"], rows, 2)
  );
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
  const { bytes, ours, theirs, node } = startup;
  const row = (title: string, runs: readonly Run[]) => [
    title,
    `${runs.length}`,
    time(runs),
    memory(runs),
    runs === ours ? "" : spread({ ours, theirs: runs }),
  ];
  return table(
    ["Process", "Runs", "Time", "Peak memory", "Time against tsv2h5"],
    [
      row(`tsv2h5 on ${formatBytes(bytes)}`, ours),
      ...(theirs ? [row("The earlier release", theirs)] : []),
      row("Node with an empty script", node),
    ],
  );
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
  const { ours, arrow, h5py, baseline } = training;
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
      ...(baseline ? [row(`The same, on files from ${baseline.version}`, baseline.costs)] : []),
      row("pyarrow, on memory-mapped Arrow files", arrow),
      row('h5py, as `f["input"][i]`', h5py),
    ],
  );
  return `${readers}\n\n${whole(training.rows)} sentence pairs in ${training.files} files, from ${formatBytes(training.bytes)} of text.`;
}

function baseline({ baseline }: Results): string | undefined {
  if (baseline === undefined) return undefined;
  const { version, shapes, reads } = baseline;
  const conversions = CASES.flatMap((shape): Row[] => {
    const result = shapes[shape];
    if (result === undefined) return [];
    const title = `Converting: ${titleOf(shape, result)}`;
    return [[title, time(result.ours), time(result.theirs), spread(result)]];
  });
  const h5pyReads = READ_PATTERNS.flatMap(([pattern, title]): Row[] => {
    if (reads === undefined) return [];
    const [ours, theirs] = [reads.ours[pattern], reads.theirs[pattern]];
    return [[`h5py: ${title}`, `${figure(ours)} µs`, `${figure(theirs)} µs`, times(theirs / ours)]];
  });
  return table(
    ["Task", "This build", `Release ${version}`, "The release's time ÷ this build's"],
    [...conversions, ...h5pyReads],
  );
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
    ["Input", "tsv2h5's time", "Its peak memory", "Its output", "pyarrow's time ÷ tsv2h5's", "Output ÷ Parquet's"],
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
  const version = loading[0]?.baseline?.version;
  const compared = version === undefined ? [] : ["Random row", `Its time ÷ ${version}'s`, `Output ÷ ${version}'s`];
  const others = table(
    ["Input", "A scan's peak memory", "For a tenth of the rows", ...compared],
    loading.map(({ scanPeakBytes, baseline, ...input }) => [
      nameOf(input),
      formatBytes(scanPeakBytes.whole),
      formatBytes(scanPeakBytes.tenth),
      ...(baseline
        ? [
            `${figure(1e6 * median(baseline.rowSeconds.ours))} µs`,
            oursOverTheirs(baseline.rowSeconds),
            (baseline.outputBytes.ours / baseline.outputBytes.theirs).toFixed(4),
          ]
        : []),
    ]),
  );
  return `${speeds}\n\n${others}`;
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

/** For the README: each shape against its fastest peer. */
function headline({ shapes, machine }: Results): string | undefined {
  const rows = CASES.flatMap((shape): Row[] => {
    const result = shapes?.[shape];
    const rivals = PEERS.flatMap((peer) => {
      const pairs = result?.against[peer];
      return pairs ? [{ peer, pairs }] : [];
    });
    const [fastest] = rivals.toSorted((a, b) => ratioOf(a.pairs) - ratioOf(b.pairs));
    if (result === undefined || fastest === undefined) return [];
    const title = titleOf(shape, result);
    return [[title, `${fastest.peer} + h5py`, time(result.ours), memory(result.ours), spread(fastest.pairs)]];
  });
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
  baseline,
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
