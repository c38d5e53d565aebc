// Everything about an output that can be known without its cells: a pure function of the settled shards.

import type { FedDataset } from "../../encodings/encoding.ts";
import { ENCODINGS, writerOf } from "../../encodings/index.ts";
import type { Names, Node, Structure } from "../../hdf5/structure.ts";
import { NUL_SYMBOL } from "../../input/names.ts";
import { diagnosticOf, type Finding, messagesOf } from "../../job/diagnostics.ts";
import type { TableReport } from "../../job/report.ts";
import type { Matrix, RangeReport } from "../../kernel/request.ts";
import { total } from "../settle/confirmed.ts";
import type { Settled } from "../settle/settled.ts";
import { dialectOf } from "../settle/settled.ts";
import { isFed } from "./arrangement.ts";
import { chunking } from "./chunking.ts";
import { arrange } from "./datasets.ts";
import { checkNoNuls } from "./records.ts";
import { skippedLinesAttribute } from "./skipped-lines.ts";

export interface ShardId {
  readonly table: number;
  readonly range: number;
}

export interface Shard extends ShardId {
  readonly rows: number;
  readonly heapBytes: number;
  readonly cellBytes: number;
  /** How many items the shard holds, placed as `itemCount` reads them. Absent where no dataset holds items. */
  readonly items?: Readonly<Record<number, number>>;
}

/** Plain data, like a plan. */
export interface Layout extends Structure {
  readonly nodes: readonly (Node | Names | FedDataset)[];
  readonly storage: readonly number[];
  readonly matrices: readonly Matrix[];
  /** The shards that have rows, in order. */
  readonly shards: readonly Shard[];
  /** The shards that skipped rows, in order. `source` is given in a merge. */
  readonly rejects: readonly (ShardId & { readonly linesBefore: number; readonly source?: string })[];
  readonly report: TableReport;
}

export function datasetsOf({ nodes }: Layout): FedDataset[] {
  return nodes.filter((node) => "feed" in node);
}

function sourcesOf({ plan, confirmed }: Settled) {
  let firstRow = 0;
  return plan.tables.map((table, index) => {
    const own = confirmed[index] ?? [];
    const rejectedRows = total(own, "skippedRows");
    const source = {
      name: table.name,
      bytes: table.bytes,
      ...(table.fingerprint !== undefined && { fingerprint: table.fingerprint }),
      firstRow,
      rows: total(own, "rows"),
      ...(rejectedRows > 0 && { rejectedRows }),
      ...(table.partitions && { partitions: table.partitions }),
      ...(plan.settings.sourceColumn !== undefined && { path: table.path ?? table.name }),
      dialect: dialectOf(table, own),
    };
    firstRow += source.rows;
    return source;
  });
}

function itemsIn({ text, nonZeros, elements = [] }: RangeReport): Record<number, number> {
  const ofLists = Object.fromEntries(elements.map((count, column) => [elements.length + column, count]));
  return { ...text?.bytes, ...nonZeros, ...ofLists };
}

export function layOut(settled: Settled, findings: readonly Finding[], runId?: string): Layout {
  const { plan, schema } = settled;
  const { columns } = schema;
  const confirmed = settled.confirmed.flatMap((own, table) => own.map((shard) => ({ ...shard, table })));
  const rows = total(confirmed, "rows");
  const sources = sourcesOf(settled);
  const dialect = sources[0]?.dialect;
  if (dialect === undefined) throw new Error("a plan has no table");
  if (plan.settings.records) checkNoNuls(total(confirmed, "nuls"));
  const { nodes, attributes, columnOrder } = arrange(plan, schema, rows);
  const datasets = nodes.filter(isFed);
  const chunked = chunking(datasets);
  const hasItems = datasets.some(({ feed }) => writerOf(feed).itemsIn);

  return {
    attributes: {
      ...attributes,
      tsv2h5_format: datasets.reduce(
        (most, { feed, formatVersion = ENCODINGS[feed.encoding].formatVersion }) => Math.max(most, formatVersion),
        1,
      ),
      NROWS: rows,
      "column-order": columnOrder,
      "source-columns": { int32: columns.map(({ position }) => position + 1) },
      sources: JSON.stringify(sources),
      settings: JSON.stringify(plan.settings),
      ...skippedLinesAttribute(plan.tables),
      ...(total(confirmed, "nuls") > 0 && { nul_symbol: plan.nulSymbol ?? NUL_SYMBOL }),
      ...(runId !== undefined && { run_id: runId }),
    },
    nodes: nodes.map((node) =>
      isFed(node) ? { ...chunked(node), ...(writerOf(node.feed).isQueried && { isQueried: true }) } : node,
    ),
    storage: plan.storage,
    matrices: plan.matrices,
    shards: confirmed.flatMap(({ table, range, report }) => {
      const { rows, heapBytes, cellBytes } = report;
      return rows > 0
        ? [{ table, range, rows, heapBytes, cellBytes, ...(hasItems && { items: itemsIn(report) }) }]
        : [];
    }),
    rejects: confirmed.flatMap(({ table, range, linesBefore, report }) =>
      report.skippedRows > 0
        ? [{ table, range, linesBefore, ...(sources.length > 1 && { source: sources[table]?.name ?? "" }) }]
        : [],
    ),
    report: {
      rows,
      columns: columns.map(({ name, type, matrix }) => ({ name, type, ...(matrix !== undefined && { matrix }) })),
      dialect,
      skippedRows: total(confirmed, "skippedRows"),
      paddedRows: total(confirmed, "paddedRows"),
      ...messagesOf(findings.map(diagnosticOf)),
    },
  };
}
