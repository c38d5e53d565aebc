// zlib is the oracle: for any bytes, our decoder must give its text or its error.
import zlib from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { unpackMembers } from "../../../core/input/codecs/gzip-members.ts";
import { inflateRaw } from "../../../core/input/codecs/inflater.ts";
import { KiB, MiB } from "../../../core/job/limits.ts";
import { bufferSource } from "../../../core/job/source.ts";
import { RUNS, seeded, TEXTS, withChanges } from "./compressible.ts";

const { constants } = zlib;

/** The text, or why there is none. */
async function outcome(read: () => Buffer | AsyncIterable<Buffer>) {
  try {
    const text = read();
    const pieces = [];
    for await (const piece of Buffer.isBuffer(text) ? [text] : text) pieces.push(Buffer.from(piece));
    return Buffer.concat(pieces).toString("latin1");
  } catch (error) {
    return { why: /\((.*)\)/.exec(error.message)?.[1] ?? error.message };
  }
}

const gunzipped = (file: Buffer, pieceSize = MiB) => outcome(() => unpackMembers(bufferSource(file), pieceSize));
const inflated = (stream: Buffer, pieceSize = MiB) =>
  outcome(() => inflateRaw(bufferSource(stream), pieceSize, (why) => new Error(why)));

/** Comparing first keeps a failure from printing megabytes. */
function expectSame(ours, theirs) {
  if (typeof ours === "string" && typeof theirs === "string") expect(ours === theirs).toBe(true);
  else expect(ours.why ?? "text").toBe(theirs.why ?? "text");
}

const OPTIONS = fc.record({
  level: fc.integer({ min: 0, max: 9 }),
  memLevel: fc.integer({ min: 1, max: 9 }),
  windowBits: fc.constantFrom(9, 15, 15),
  strategy: fc.constantFrom(
    ...[0, 0, constants.Z_FILTERED, constants.Z_HUFFMAN_ONLY, constants.Z_RLE, constants.Z_FIXED],
  ),
});
const PIECE_SIZES = fc.oneof(fc.integer({ min: 100, max: 20_000 }), fc.constant(MiB));

/** A member whose header has the optional fields that `flags` names. */
function member(text: Buffer, flags: number, options = {}, fieldBytes = 5) {
  const field = Buffer.alloc(fieldBytes, "x");
  const header = Buffer.concat([
    Buffer.of(0x1f, 0x8b, 8, flags, 1, 2, 3, 4, 0, 3),
    ...(flags & 4 ? [Buffer.of(fieldBytes & 255, fieldBytes >> 8), Buffer.alloc(fieldBytes)] : []),
    ...[8, 16].flatMap((flag) => (flags & flag ? [field, Buffer.of(0)] : [])),
  ]);
  const crc = zlib.crc32(header);
  const check = flags & 2 ? Buffer.of(crc & 255, (crc >> 8) & 255) : Buffer.of();
  return Buffer.concat([header, check, zlib.gzipSync(text, options).subarray(10)]);
}

test("members of every level, strategy and header give their text, in pieces of any size", async () => {
  const members = fc.tuple(TEXTS(400 * KiB), fc.nat(31), OPTIONS, fc.constantFrom(0, 5, 65_535));
  await fc.assert(
    fc.asyncProperty(fc.array(members, { minLength: 1, maxLength: 3 }), PIECE_SIZES, async (parts, pieceSize) => {
      const file = Buffer.concat(parts.map((part) => member(...part)));
      expectSame(await gunzipped(file, pieceSize), Buffer.concat(parts.map(([text]) => text)).toString("latin1"));
    }),
    { numRuns: RUNS },
  );
});

/** Stored, fixed and dynamic blocks in one stream, and then two more members. */
function smallFile() {
  const rows = Buffer.from(Array.from({ length: 90 }, (_, n) => `${n}\t${n ** 3}\tbolt\n`).join(""));
  const flushed = [{ level: 0 }, { strategy: constants.Z_FIXED }, {}].map((options) =>
    zlib.deflateRawSync(rows, { ...options, finishFlush: constants.Z_SYNC_FLUSH }),
  );
  const whole = zlib.gzipSync(Buffer.concat([rows, rows, rows]));
  const first = [whole.subarray(0, 10), ...flushed, zlib.deflateRawSync(""), whole.subarray(-8)];
  return Buffer.concat([...first, member(Buffer.of(), 0), member(rows.subarray(0, 40), 31)]);
}

test.each([1, 2, 3, 7, 64])("the input may be split every %i bytes", async (pieceSize) => {
  expect(await gunzipped(smallFile(), pieceSize)).toBe(zlib.gunzipSync(smallFile()).toString("latin1"));
});

test("a file that is cut at any byte, or has any byte changed, fares as it does in zlib", async () => {
  const file = smallFile();
  const random = seeded(1);
  for (let at = 1; at < file.length; at++) {
    const changed = Buffer.from(file).fill(file[at] ^ (1 << random(8)), at, at + 1);
    for (const bytes of [file.subarray(0, at), changed])
      expectSame(await gunzipped(bytes), await outcome(() => zlib.gunzipSync(bytes)));
  }
});

test.each(["\0", "\0\0\0\0\0\0\0\0\0\0\0\0", "\x1f", "\x1f\x8b", "4\tnut\n"])(
  "%j after the last member fares as it does in zlib",
  async (end) => {
    const bytes = Buffer.concat([smallFile(), Buffer.from(end, "latin1")]);
    expectSame(await gunzipped(bytes), await outcome(() => zlib.gunzipSync(bytes)));
  },
);

test("a damaged stream, with no checksum to catch it, fares as it does in zlib", async () => {
  await fc.assert(
    fc.asyncProperty(TEXTS(20 * KiB), OPTIONS, PIECE_SIZES, fc.nat(), async (text, options, pieceSize, seed) => {
      for (const bytes of withChanges(zlib.deflateRawSync(text, options), seed, 20))
        expectSame(await inflated(bytes, pieceSize), await outcome(() => zlib.inflateRawSync(bytes)));
    }),
    { numRuns: RUNS },
  );
});

/** Bits in the order in which they are read. Spaces mean nothing. */
function packed(bits: string) {
  const bytes = bits.replaceAll(" ", "").match(/.{1,8}/g);
  return Buffer.from(bytes.map((byte) => Number.parseInt([...byte].reverse().join(""), 2)));
}
const field = (value: number, bits: number) => [...value.toString(2).padStart(bits, "0")].reverse().join("");

/** The header of a last block, which gives each length from 0 to 15 the code of its own 4 bits. */
function listing(literals: Record<number, number>, distances: number[]) {
  const lengths = [...Array.from({ length: 286 }, (_, symbol) => literals[symbol] ?? 0), ...distances];
  const listed = lengths.map((length) => length.toString(2).padStart(4, "0")).join("");
  return `1 01 ${field(29, 5)} ${field(distances.length - 1, 5)} 1111 ${"000".repeat(3)} ${"001".repeat(16)} ${listed}`;
}

const [FIXED, A, THREE, END] = ["1 10", "10010001", "0000001", "0000000"];
const ONE_MATCH = { 97: 1, 256: 2, 257: 2 };
const LONGEST = Object.fromEntries([...Array.from({ length: 15 }, (_, n) => [97 + n, n + 1]), [256, 15]]);

test.each([
  ["invalid block type", "1 11"],
  ["invalid stored block lengths", `1 00 00000 ${field(1, 16)} ${field(1, 16)}`],
  ["too many length or distance symbols", `1 01 ${field(30, 5)} 00000 0000`],
  ["too many length or distance symbols", `1 01 00000 ${field(30, 5)} 0000`],
  ["invalid code lengths set", "1 01 00000 00000 0000 100 000 000 000"],
  ["invalid code lengths set", "1 01 00000 00000 0000 100 100 100 000"],
  ["invalid bit length repeat", "1 01 00000 00000 0000 100 000 000 100 1 00"],
  ["invalid bit length repeat", "1 01 00000 00000 0000 000 000 100 100 1 1111111 1 1111111"],
  ["invalid code -- missing end-of-block", listing({ 97: 1, 98: 1 }, [0])],
  ["invalid code -- missing end-of-block", "1 01 00000 00000 0000 000 000 000 000"],
  ["invalid literal/lengths set", listing({ 97: 1, 98: 1, 256: 1 }, [0])],
  ["invalid literal/lengths set", listing({ 97: 1, 256: 2 }, [0])],
  ["invalid distances set", listing(ONE_MATCH, [1, 1, 1])],
  ["invalid distances set", listing(ONE_MATCH, [2])],
  ["invalid literal/length code", `${listing({ 256: 1 }, [0])} 1`],
  ["invalid literal/length code", `${FIXED} 11000110`],
  ["invalid distance code", `${listing(ONE_MATCH, [0])} 0 11 0`],
  ["invalid distance code", `${listing(ONE_MATCH, [1])} 0 11 1`],
  ["invalid distance code", `${FIXED} ${A.repeat(400)} ${THREE} 11110`],
  ["invalid distance too far back", `${FIXED} ${A} ${THREE} 00001`],
  ["invalid distance too far back", `${FIXED} ${A.repeat(384)} ${THREE} 10001 0000000`],
  ["", `${listing({ 256: 1 }, [0])} 0`],
  ["aaaa", `${listing(ONE_MATCH, [1])} 0 11 0 10`],
  ["aon", `${listing(LONGEST, [0])} 0 ${"1".repeat(14)}0 ${"1".repeat(13)}0 ${"1".repeat(15)}`],
  ["a".repeat(388), `${FIXED} ${A.repeat(385)} ${THREE} 10001 0000000 ${END}`],
])("odd codes and distances fare as they do in zlib, case %#", async (wanted, bits) => {
  const stream = Buffer.concat([packed(bits), Buffer.alloc(100)]);
  const results = [await inflated(stream), await outcome(() => zlib.inflateRawSync(stream))];
  expect(results.map((result) => result.why ?? result)).toEqual([wanted, wanted]);
});

test("a match may reach back 32 KiB, into an earlier piece, but not into an earlier member", async () => {
  const random = seeded(2);
  const text = Buffer.from(Array.from({ length: 32 * KiB }, () => random(256)));
  const farthest = packed(`${FIXED} 11000101 11101 ${"1".repeat(13)} ${END}`);
  const stream = Buffer.concat([Buffer.of(0, 0, 0x80, 0xff, 0x7f), text, farthest, Buffer.alloc(100)]);
  for (const pieceSize of [1000, 32 * KiB, MiB])
    expectSame(await inflated(stream, pieceSize), Buffer.concat([text, text.subarray(0, 258)]).toString("latin1"));
  const first = zlib.gzipSync(text);
  const file = Buffer.concat([first, first.subarray(0, 10), farthest, Buffer.alloc(100)]);
  expect(await gunzipped(file)).toEqual({ why: "invalid distance too far back" });
});

test("files that are read by turns do not disturb each other", async () => {
  const texts = ["bolt\t", "washer\n"].map((word) => word.repeat(10_000));
  expect(await Promise.all(texts.map((text) => gunzipped(zlib.gzipSync(text), 500)))).toEqual(texts);
});
