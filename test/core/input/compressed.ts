// Compressed copies of `PARTS`, for tests that have no compressor. Each pair is cut at byte 20, inside a row.
import { gzipSync } from "node:zlib";

const bytes = (base64: string): Buffer => Buffer.from(base64, "base64");

/** Made by `zstd`, `bzip2` and `xz` with no flags. */
export const HALVES = {
  zstd: [
    bytes("KLUv/SQUoQAAaWQJcGFydAl3ZWlnaHQKMQlib2wFC7nG"),
    bytes("KLUv/SQmMQEAdAkwLjI1CjIJY2Fmw6kgdGFibGUJMTIuNQozCXdhc2hlcgktMwr2CA7y"),
  ],
  bzip2: [
    bytes("QlpoOTFBWSZTWdnrzCYAAAXJgAAwIAA25NSAIAAiEGmhmmhTAATTLUmw0HECaDgnVi7kinChIbPXmEw="),
    bytes(
      "QlpoOTFBWSZTWf/XQlgAABDZlAAwQAN6ADtEHIAAIAgAIAAihoAyNDEKADEaaaNOe3jIugtRnF1yKJTDJqd0QFToElmb4u5IpwoSH/roSwA=",
    ),
  ],
  xz: [
    bytes("/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQATaWQJcGFydAl3ZWlnaHQKMQlib2wAWdjwYqX4Ah4AASwU+AptAx+2830BAAAAAARZWg=="),
    bytes(
      "/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQAldAkwLjI1CjIJY2Fmw6kgdGFibGUJMTIuNQozCXdhc2hlcgktMwoAAABAlBQmFV8XXgABPiarK06zH7bzfQEAAAAABFla",
    ),
  ],
} as const;

/** Each holds the whole table, read from a pipe, and is named for its command. */
export const MADE_BY = {
  "zstd --long=30": bytes(
    "KLUv/QSg0QEAaWQJcGFydAl3ZWlnaHQKMQlib2x0CTAuMjUKMgljYWbDqSB0YWJsZQkxMi41CjMJd2FzaGVyCS0zCr0UjEc=",
  ),
  "zstd --long=31": bytes(
    "KLUv/QSo0QEAaWQJcGFydAl3ZWlnaHQKMQlib2x0CTAuMjUKMgljYWbDqSB0YWJsZQkxMi41CjMJd2FzaGVyCS0zCr0UjEc=",
  ),
  "zstd --no-check": bytes(
    "KLUv/QBY0QEAaWQJcGFydAl3ZWlnaHQKMQlib2x0CTAuMjUKMgljYWbDqSB0YWJsZQkxMi41CjMJd2FzaGVyCS0zCg==",
  ),
  pzstd: bytes(
    "UCpNGAQAAABHAAAAKLUv/QRY0QEAaWQJcGFydAl3ZWlnaHQKMQlib2x0CTAuMjUKMgljYWbDqSB0YWJsZQkxMi41CjMJd2FzaGVyCS0zCr0UjEc=",
  ),
  "xz --lzma2=dict=256MiB": bytes(
    "/Td6WFoAAATm1rRGAgAhASAAAAAJiKV2AQA5aWQJcGFydAl3ZWlnaHQKMQlib2x0CTAuMjUKMgljYWbDqSB0YWJsZQkxMi41CjMJd2FzaGVyCS0zCgAAAPo42x+hlZMCAAFSOk9TB24ftvN9AQAAAAAEWVo=",
  ),
  "xz --check=sha256": bytes(
    "/Td6WFoAAArh+wyhAgAhARYAAAB0L+WjAQA5aWQJcGFydAl3ZWlnaHQKMQlib2x0CTAuMjUKMgljYWbDqSB0YWJsZQkxMi41CjMJd2FzaGVyCS0zCgAAAKJ2amG+jrDqiFv4orSRXgrXH1GxmsEcCwoVTB/i9vVXAAFqOrTvmHkYm0uaAQAAAAAKWVo=",
  ),
} as const;

/** A gzip member with the extra field that gives its size. */
export function bgzfBlock(text: string | Buffer, otherFields = ""): Buffer {
  const rest = gzipSync(text).subarray(10);
  const header = Buffer.from(`1f8b08040000000000ff0000${otherFields}424302000000`, "hex");
  header.writeUInt16LE(header.length - 12, 10);
  header.writeUInt16LE(header.length + rest.length - 1, header.length - 2);
  return Buffer.concat([header, rest]);
}

export function cutEvery(length: number, text: string): Buffer[] {
  const whole = Buffer.from(text);
  return Array.from({ length: Math.ceil(whole.length / length) }, (_, n) =>
    whole.subarray(n * length, (n + 1) * length),
  );
}

/** BGZF's blocks for a text, with the closing one. */
export const bgzfBlocks = (text: string, textPerBlock = 65_280): Buffer[] =>
  [...cutEvery(textPerBlock, text), ""].map((piece) => bgzfBlock(piece));

/** A zstd frame with one block for each piece: bytes as they are, or a number of times the letter a. */
export function zstdFrame(pieces: readonly (Buffer | number)[], windowLog = 17): Buffer {
  const blocks = pieces.flatMap((piece, index) => {
    const [size, type, content] = typeof piece === "number" ? [piece, 1, Buffer.from("a")] : [piece.length, 0, piece];
    const header = Buffer.alloc(3);
    header.writeUIntLE((size << 3) | (type << 1) | Number(index === pieces.length - 1), 0, 3);
    return [header, content];
  });
  return Buffer.concat([Buffer.from("28b52ffd00", "hex"), Buffer.of((windowLog - 10) << 3), ...blocks]);
}
