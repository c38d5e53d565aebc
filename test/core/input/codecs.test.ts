import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { outputName } from "../../../core/input/bytes/output-name.ts";
import { codecOf } from "../../../core/input/codecs/index.ts";
import { failureOf } from "../../../core/job/errors.ts";
import { KiB, MiB } from "../../../core/job/limits.ts";
import type { Compression } from "../../../core/job/report.ts";
import { bufferSource } from "../../../core/job/source.ts";
import { HALVES, MADE_BY, zstdFrame } from "./compressed.ts";
import { PART_CELLS, PARTS, reader } from "./reading.ts";

const { read, refusal } = reader();

/** The text, or the failure. */
function unpacked(compression: Compression, bytes: Buffer, maxWindowBytes?: number) {
  const text = codecOf({ compression }).stream(bufferSource(bytes), 16, maxWindowBytes);
  return buffer(text).then(String, failureOf);
}

const DAMAGED = { kind: "input", message: expect.stringContaining("cut short or damaged") };

describe.each(["zstd", "bzip2", "xz"] as const)("%s", (compression) => {
  const [first, second] = HALVES[compression];
  const whole = Buffer.concat([first, second]);

  test("is known by its first bytes, and read to its last frame or stream", async () => {
    expect(await read(whole)).toMatchObject({ cells: PART_CELLS, dialect: { compression }, warnings: [] });
  });

  test("is refused when cut anywhere inside a frame or stream", async () => {
    for (let length = 6; length < whole.length; length++) {
      if (length !== first.length) expect(await unpacked(compression, whole.subarray(0, length))).toEqual(DAMAGED);
    }
  });

  test("never gives other text when one byte is changed", async () => {
    for (let at = 0; at < whole.length; at++) {
      const changed = Buffer.from(whole).fill(whole.readUInt8(at) ^ 0x21, at, at + 1);
      expect(await unpacked(compression, changed)).toBeOneOf([PARTS, expect.objectContaining({ kind: "input" })]);
    }
  });

  test("may be followed by zeros, and nothing else", async () => {
    const followedBy = (text: string) => unpacked(compression, Buffer.concat([whole, Buffer.from(text)]));
    expect(await followedBy("\0".repeat(512))).toBe(PARTS);
    expect(await followedBy("4\tnut\t1\n")).toEqual(DAMAGED);
    expect(await followedBy("\0\0\0\0more")).toEqual(DAMAGED);
  });

  test("is refused inside gzip", async () => {
    expect((await refusal(gzipSync(whole))).message).toContain("compressed again; unpack it once");
  });
});

test.each(["zstd --long=30", "zstd --long=31", "zstd --no-check", "pzstd", "xz --lzma2=dict=256MiB"] as const)(
  "what %s writes is read",
  async (command) => {
    expect((await read(MADE_BY[command])).cells).toEqual(PART_CELLS);
  },
);

test.each(["zstd --long=31", "zstd --no-check"] as const)("what %s writes is refused when cut", async (command) => {
  expect(await unpacked("zstd", MADE_BY[command].subarray(0, -2))).toEqual(DAMAGED);
});

test("a frame with a 2 GiB window has its checksum checked, and may have others after it", async () => {
  const frame = MADE_BY["zstd --long=31"];
  expect(await unpacked("zstd", Buffer.from(frame).fill("X", 20, 21))).toEqual(DAMAGED);
  expect(await unpacked("zstd", Buffer.concat([frame, frame, ...HALVES.zstd]))).toBe(PARTS.repeat(3));
});

test("zstd's skippable frames are passed over, but must be whole", async () => {
  const skippable = Buffer.from("5e2a4d1803000000616263", "hex");
  const whole = Buffer.concat([skippable, HALVES.zstd[0], skippable, HALVES.zstd[1], skippable]);
  expect((await read(whole)).cells).toEqual(PART_CELLS);
  expect(await unpacked("zstd", whole.subarray(0, -1))).toEqual(DAMAGED);
});

test("pzstd's file is refused when it ends after announcing a frame", async () => {
  expect(await unpacked("zstd", Buffer.concat([MADE_BY.pzstd, MADE_BY.pzstd.subarray(0, 12)]))).toEqual(DAMAGED);
});

test("damage is named as the cause of the bad row that it made", async () => {
  const rows = "7\tbolt\n".repeat(1_000_000);
  const file = gzipSync(`id\tpart\n${rows.slice(0, 7000)}bad\trow\there\n${rows}`);
  expect(await refusal(file)).toMatchObject({ line: 1002 });
  expect(await refusal(file.fill(0, file.length - 8, file.length - 4))).toEqual(DAMAGED);
});

test("what cannot be read is named, with the command that can read it", async () => {
  expect((await refusal(MADE_BY["xz --check=sha256"])).message).toMatch(/SHA-256.*xz -d/);
  expect((await refusal(Buffer.from("28b52ffd01580709000061", "hex"))).message).toMatch(/dictionary.*zstd -d -D/);
});

test("a long window is refused only once it takes more memory than there is", async () => {
  const tooLong = { kind: "limit", message: expect.stringContaining("shorter window") };
  const blocks = (count: number) => new Array(count).fill(128 * KiB);
  expect(await unpacked("zstd", zstdFrame(blocks(8), 30), MiB)).toHaveLength(MiB);
  expect(await unpacked("zstd", zstdFrame(blocks(9), 30), MiB)).toEqual(tooLong);
  expect(await unpacked("zstd", zstdFrame(blocks(9), 20), MiB)).toHaveLength(9 * 128 * KiB);
  expect(await unpacked("xz", MADE_BY["xz --lzma2=dict=256MiB"], 128 * MiB)).toEqual(tooLong);
});

test.each(["zst", "bz2", "xz"])("an output's name drops .%s", (suffix) => {
  expect(outputName(`a.tsv.${suffix}`, {})).toBe("a.h5");
});
