import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Random } from "../../../../bench/shapes/random.ts";
import { loadH5wasm } from "../../../../core/hdf5/h5wasm.ts";
import type { Settings } from "../../../../core/job/settings.ts";
import { bgzfBlocks } from "../../../core/input/compressed.ts";
import type { MemoryOptions } from "../../../core/store/memory.ts";
import { forget } from "./memo.ts";

/** An upload, and what must become of it. */
export interface Table {
  readonly bytes: Buffer;
  readonly cells: { readonly word: readonly string[]; readonly count: readonly unknown[] };
  /** The line that stops the job, or that is skipped under `badRows: "skip"`. */
  readonly badLine?: number;
}

/** What is uploaded, and to what. A seed chooses among its tables, and decides all that befalls them. */
export interface Workload {
  readonly number: number;
  readonly settings: Settings;
  readonly stores: MemoryOptions;
  readonly tables: readonly Table[];
}

export const SEEDS_PER_WORKLOAD = 200;

let current: Workload | undefined;

export function workloadOf(seed: number): Workload {
  const number = Math.floor((seed - 1) / SEEDS_PER_WORKLOAD);
  if (current?.number === number) return current;
  forget();
  const random = new Random(~number);
  // Now and then, tables long enough for several tasks to have chunks.
  const scale = random.oneIn(10) ? 60 : 1;
  current = {
    number,
    settings: randomSettings(random, scale),
    stores: { minPartBytes: 2 ** (8 + random.below(9)), versioned: random.oneIn(2) },
    tables: ["A", "B", "C", "D"].map((name) => randomTable(random, `upload ${name}`, scale)),
  };
  return current;
}

function randomSettings(random: Random, scale: number): Settings {
  return {
    header: true,
    shardSize: scale * (150 + random.below(1500)),
    ...(random.oneIn(3) && { badRows: "skip" }),
    ...(random.oneIn(4) && { compress: "gzip" }),
  };
}

function randomTable(random: Random, name: string, scale: number): Table {
  const rows = 1 + random.below(60 * scale);
  // A quoted line break makes shards guess wrongly where to start.
  const breaks = random.oneIn(4);
  const word = Array.from(
    { length: rows },
    (_, row) => `${name} ñ${"x".repeat(random.below(30))}${breaks && random.oneIn(3) ? "\n" : ""}${row}`,
  );
  const integers = word.map(() => random.below(1000));
  const count = random.oneIn(4) ? integers.with(-1, 0.5) : integers.map(BigInt);
  const lines = [
    "word\tcount",
    ...word.map((cell, row) => `${cell.includes("\n") ? `"${cell}"` : cell}\t${count[row]}`),
  ];

  const badRow = rows > 5 && random.oneIn(3) ? 5 + random.below(rows - 4) : undefined;
  const text = `${(badRow === undefined ? lines : lines.toSpliced(badRow, 0, "a\tb\tc")).join("\n")}\n`;
  const compress = rows % 2 ? gzipSync : (whole: string) => Buffer.concat(bgzfBlocks(whole, 300 * scale));
  return {
    bytes: random.oneIn(8) ? compress(text) : Buffer.from(text),
    cells: { word, count },
    badLine: badRow && lines.slice(0, badRow).join("\n").split("\n").length + 1,
  };
}

/** Every value in an output, as HDF5 itself reads it. */
export async function readCells(bytes: Uint8Array, folder: string): Promise<Record<string, unknown[]>> {
  const { File, Dataset } = await loadH5wasm();
  const path = join(folder, "read-back.h5");
  writeFileSync(path, bytes);
  const file = new File(path, "r");
  try {
    const valuesOf = (name: string) => {
      const dataset = file.get(name);
      return dataset instanceof Dataset ? Object.values(dataset.value ?? []) : [];
    };
    return Object.fromEntries(file.keys().map((name) => [name, valuesOf(name)]));
  } finally {
    file.close();
  }
}
