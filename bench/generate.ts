// Seeded inputs for benchmarks and tests: npx tsx bench/generate.ts SHAPE BYTES FILE
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { pathToFileURL } from "node:url";
import { createGzip } from "node:zlib";
import { MiB } from "../core/job/limits.ts";
import { Block } from "./shapes/block.ts";
import { embeddingRows, tokenRows } from "./shapes/lists.ts";
import { clickRows, journeyRows } from "./shapes/ordinary.ts";
import { Random } from "./shapes/random.ts";
import { mixedRows, numberRows, quotedRows, textRows, wideRows } from "./shapes/rows.ts";

export const SHAPES = ["text", "numbers", "mixed", "quoted", "wide"] as const;
export type Shape = (typeof SHAPES)[number];

/** These are measured against Parquet, and not against other writers of HDF5. */
export const ORDINARY_SHAPES = ["journeys", "clicks"] as const;
export const LIST_SHAPES = ["embeddings", "tokens"] as const;
export type AnyShape = Shape | (typeof ORDINARY_SHAPES)[number] | (typeof LIST_SHAPES)[number];

const ROWS = {
  journeys: journeyRows,
  clicks: clickRows,
  embeddings: embeddingRows,
  tokens: tokenRows,
  text: textRows,
  numbers: numberRows,
  mixed: mixedRows,
  quoted: quotedRows,
  wide: wideRows,
};

/** The table ends with the row that reaches `bytes` (before compression) or `rows`, whichever comes first. */
export type Extent = { readonly seed?: number } & (
  | { readonly bytes: number; readonly rows?: number }
  | { readonly bytes?: number; readonly rows: number }
);

export interface Generated {
  readonly rows: number;
  /** Before compression. */
  readonly bytes: number;
}

const BLOCK_BYTES = MiB;
const LONGEST_ROW_BYTES = MiB / 2;

/** A table's uncompressed bytes, in blocks of whole rows. A shorter table of one seed is the start of a longer one. */
export function* generateBlocks(shape: AnyShape, extent: Extent): Generator<Buffer, Generated> {
  const { bytes: maxBytes = Infinity, rows: maxRows = Infinity, seed = 1 } = extent;
  const writer = ROWS[shape](new Random(seed));
  let [rows, bytes] = [0, 0];
  do {
    const block = new Block(BLOCK_BYTES + LONGEST_ROW_BYTES);
    if (bytes === 0 && writer.header) block.text(`${writer.header.join("\t")}\n`);
    while (block.length < BLOCK_BYTES && rows < maxRows && bytes + block.length < maxBytes) {
      writer.write(block, rows++);
      block.ascii("\n");
    }
    bytes += block.length;
    yield block.bytes.subarray(0, block.length);
  } while (rows < maxRows && bytes < maxBytes);
  return { rows, bytes };
}

/** A small table in memory, uncompressed. */
export function generateBuffer(shape: AnyShape, extent: Extent): Buffer {
  return Buffer.concat([...generateBlocks(shape, extent)]);
}

/** Writes a table to a file. Where the path ends in `.gz`, it is compressed as one gzip member. */
export async function generate(shape: AnyShape, path: string, extent: Extent): Promise<Generated> {
  let generated: Generated = { rows: 0, bytes: 0 };
  function* blocks(): Generator<Buffer> {
    generated = yield* generateBlocks(shape, extent);
  }
  const file = createWriteStream(path, { highWaterMark: 4 * MiB });
  if (path.endsWith(".gz")) await pipeline(blocks, createGzip({ chunkSize: MiB }), file);
  else await pipeline(blocks, file);
  return generated;
}

/** Reads sizes such as `1000`, `64k`, `450M` and `4.5GB`, in powers of 1,000. */
export function parseSize(text: string): number {
  const [, count, unit = ""] = /^(\d+(?:\.\d+)?)([kmg]?)b?$/.exec(text.toLowerCase()) ?? [];
  if (count === undefined) throw new Error(`${text} is not a size such as 450M`);
  return Math.round(Number(count) * 1000 ** ["", "k", "m", "g"].indexOf(unit));
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? "").href) {
  const [name, size, path] = process.argv.slice(2);
  const shape = SHAPES.find((known) => known === name);
  if (shape === undefined || size === undefined || path === undefined) {
    process.stderr.write(`usage: npx tsx bench/generate.ts ${SHAPES.join("|")} BYTES FILE\n`);
    process.exit(2);
  }
  const { rows, bytes } = await generate(shape, path, { bytes: parseSize(size) });
  console.log(`${path}: ${rows} rows, ${bytes} bytes`);
}
