// The inputs on which programs are compared.
import { createWriteStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import { countOf } from "../core/input/rows/syntax.ts";
import { convert } from "../library/convert/convert.ts";
import { outputOf } from "../test/support/program.ts";
import type { Shape } from "./generate.ts";
import { cachedInput, type Input, inputOf } from "./inputs.ts";
import { scratch } from "./workspace.ts";

interface Definition {
  readonly title: string;
  /** Absent for the file that `--file` names. */
  readonly shape?: Shape;
  /** Of the size that `--size` gives. */
  readonly share?: number;
  /** The standard tool, with its default level, and the extension that the peers know its files by. */
  readonly compressor?: { readonly program: string; readonly extension: string };
}

const SMALL = 0.06;

const DEFINITIONS = {
  text: { title: "Sentence pairs", shape: "text" },
  numbers: { title: "Numbers", shape: "numbers" },
  mixed: { title: "Mixed table", shape: "mixed" },
  quoted: { title: "Quoted text", shape: "quoted" },
  wide: { title: "Wide matrix", shape: "wide" },
  gzip: { title: "Sentence pairs, gzip", shape: "text", compressor: { program: "gzip", extension: ".gz" } },
  zstd: { title: "Sentence pairs, zstd", shape: "text", compressor: { program: "zstd", extension: ".zst" } },
  bgzf: { title: "Sentence pairs, BGZF", shape: "text", compressor: { program: "bgzip", extension: ".gz" } },
  smallText: { title: "Sentence pairs", shape: "text", share: SMALL },
  smallNumbers: { title: "Numbers", shape: "numbers", share: SMALL },
  file: { title: "A real file, repeated" },
} as const satisfies Record<string, Definition>;

export type Case = keyof typeof DEFINITIONS;
export const CASES = Object.keys(DEFINITIONS) as Case[];
export const definitionOf = (name: Case): Definition => DEFINITIONS[name];

export interface CaseInput extends Omit<Input, "shape"> {
  /** For tsv2h5. */
  readonly flags: readonly string[];
  /** What the peers are told: a shape's name, or a description as JSON. */
  readonly told: string;
}

const LINE_FEED = 0x0a;

/** Repeats a file's rows under its header. The peers are told what tsv2h5 finds in it. */
async function repeated(path: string, bytes: number): Promise<CaseInput> {
  const { rows, columns, dialect } = await convert(path, { output: scratch("file.h5"), force: true });
  const whole = await readFile(path);
  const isPlain = dialect.compression === "none" && dialect.delimiter === "\t" && dialect.skippedLines === 0;
  if (!isPlain || whole.at(-1) !== LINE_FEED || countOf(LINE_FEED, whole) < rows)
    throw new Error("--file needs an uncompressed TSV with nothing above its header, and a line feed after every row");
  const headerBytes = dialect.header ? whole.indexOf(LINE_FEED) + 1 : 0;
  const body = whole.subarray(headerBytes);
  const copies = Math.ceil(bytes / body.length);
  const input = await cachedInput(`${basename(path)}-${whole.length}-times-${copies}`, ".tsv", async (target) => {
    await pipeline([whole.subarray(0, headerBytes), ...Array<Buffer>(copies).fill(body)], createWriteStream(target));
    return { rows: rows * copies, bytes: headerBytes + copies * body.length };
  });
  const told = {
    names: columns.map(({ name }) => name),
    has_header: dialect.header,
    is_quoted: dialect.quotes !== "none",
    text_columns: columns.filter(({ type }) => type === "text").map(({ name }) => name),
  };
  return { ...input, flags: [], told: JSON.stringify(told) };
}

/** Returns undefined for the case `file` where no file is given. */
export async function caseInput(name: Case, size: number, file?: string): Promise<CaseInput | undefined> {
  const { shape, share = 1, compressor } = definitionOf(name);
  const bytes = Math.ceil(size * share);
  if (shape === undefined) return file === undefined ? undefined : repeated(file, bytes);
  const plain = await inputOf(shape, { bytes });
  const described = { flags: shape === "wide" ? ["--matrix", "x=2-"] : [], told: shape };
  if (compressor === undefined) return { ...plain, ...described };
  const compressed = await cachedInput(`${name}-${bytes}-bytes`, `.tsv${compressor.extension}`, async (target) => {
    await outputOf("sh", ["-c", '"$0" -c <"$1" >"$2"', compressor.program, plain.path, target]);
    return { rows: plain.rows, bytes: plain.bytes };
  });
  return { ...compressed, ...described };
}
