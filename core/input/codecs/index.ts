// The table of input compressions.
import { setImmediate } from "node:timers/promises";
import type { Compression } from "../../job/report.ts";
import { pieces } from "../../job/source.ts";
import { type Codec, copied } from "./codec.ts";

/**
 * Loads a decoder when a file first needs it. Decoders run on the calling thread, so each piece is followed by a turn
 * of the event loop.
 */
function decoderFrom(load: () => Promise<Pick<Codec, "lend">>): Pick<Codec, "lend" | "stream"> {
  const lend: Codec["lend"] = async function* (...request) {
    for await (const piece of (await load()).lend(...request)) {
      yield piece;
      await setImmediate();
    }
  };
  return { lend, stream: (...request) => copied(lend(...request)) };
}

/** A file is given the first codec whose signature it matches, so `none` comes last. */
const CODECS: { readonly [Name in Compression]: Codec & { readonly name: Name } } = {
  gzip: {
    name: "gzip",
    signature: /^1f8b/,
    suffixes: ["gz", "gzip", "bgz", "bgzf"],
    usualRatio: 4,
    bytesPerSecond: 331e6,
    ...decoderFrom(() => import("./gzip.ts")),
    framing: async () => (await import("./gzip.ts")).framing,
  },
  zstd: {
    name: "zstd",
    // pzstd begins with a skippable frame.
    signature: /^(28b52ffd|5.2a4d18)/,
    suffixes: ["zst", "zstd"],
    usualRatio: 4,
    bytesPerSecond: 243e6,
    ...decoderFrom(() => import("./zstd.ts")),
    framing: async () => (await import("./zstd.ts")).framing,
  },
  bzip2: {
    name: "bzip2",
    signature: /^425a683[1-9](314159265359|177245385090)/,
    suffixes: ["bz2", "bzip2"],
    usualRatio: 5,
    bytesPerSecond: 12.4e6,
    ...decoderFrom(() => import("./bzip2.ts")),
    framing: async () => (await import("./bzip2.ts")).framing,
  },
  xz: {
    name: "xz",
    signature: /^fd377a585a00/,
    suffixes: ["xz"],
    usualRatio: 5,
    bytesPerSecond: 21.7e6,
    ...decoderFrom(() => import("./xz/index.ts")),
  },
  none: {
    name: "none",
    signature: /^/,
    suffixes: [],
    usualRatio: 1,
    bytesPerSecond: Infinity,
    stream: pieces,
    lend: pieces,
  },
};

export const COMPRESSION_SUFFIXES = Object.values(CODECS).flatMap(({ suffixes }) => suffixes);

export const codecOf = ({ compression }: { readonly compression: Compression }): Codec => CODECS[compression];

/** @param start the file's first `SIGNATURE_BYTES` bytes */
export function detectCompression(start: Buffer): Compression {
  const hex = start.toString("hex");
  return (Object.values(CODECS).find(({ signature }) => signature.test(hex)) ?? CODECS.none).name;
}
