// How fast one core unpacks each codec, which sets the limits of the bucket's unpack step:
// npm run bench:codecs -- [BYTES]
// It counts CPU time, so other work on the machine matters little. gzip, zstd, bzip2 and xz must be on PATH.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { type ByteFormat, PLAIN, unpack } from "../core/input/bytes/unpack.ts";
import { required } from "../core/job/required.ts";
import { bufferSource } from "../core/job/source.ts";
import { generateBuffer, parseSize } from "./generate.ts";

const COMPRESSIONS = ["gzip", "zstd", "bzip2", "xz"] as const;
const SHAPES = ["text", "numbers", "mixed"] as const;
const RUNS = 3;

async function bytesPerSecond(file: Buffer, byteFormat: ByteFormat): Promise<number> {
  const started = process.cpuUsage();
  let bytes = 0;
  for await (const piece of unpack(bufferSource(file), byteFormat)) bytes += piece.length;
  const { user, system } = process.cpuUsage(started);
  return bytes / ((user + system) / 1e6);
}

async function measure(shape: string, file: Buffer, byteFormat: ByteFormat): Promise<void> {
  const speeds: number[] = [];
  for (let run = 0; run < RUNS; run++) speeds.push(await bytesPerSecond(file, byteFormat));
  const median = required(speeds.sort((a, b) => a - b)[RUNS >> 1], "a speed");
  console.log([shape, byteFormat.compression, byteFormat.encoding, (median / 1e6).toFixed(1)].join("\t"));
}

const bytes = parseSize(process.argv[2] ?? "20M");
console.log(`MB of text for each CPU second, median of ${RUNS}, on ${cpus()[0]?.model}, Node ${process.version}`);
for (const shape of SHAPES) {
  const text = generateBuffer(shape, { bytes });
  for (const compression of COMPRESSIONS)
    await measure(shape, execFileSync(compression, ["-c"], { input: text, maxBuffer: Infinity }), {
      ...PLAIN,
      compression,
    });
  await measure(shape, Buffer.from(String(text), "utf16le"), { ...PLAIN, encoding: "utf-16le" });
  await measure(shape, text, { ...PLAIN, encoding: "windows-1252" });
}
