// Each compression as its standard tool writes it, through the built command.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { generateBuffer } from "../../bench/generate.ts";
import { Random } from "../../bench/shapes/random.ts";
import { GiB, KiB } from "../../core/job/limits.ts";
import { convert } from "../../library/convert/convert.ts";
import { BIN, type Cells, cellsOf, runCli, workshop } from "../support/outputs.ts";
import { runProgram } from "../support/program.ts";

const { path, convert: convertTable } = workshop();

/** The flags make a small table take several frames, streams or blocks. Each command reads a pipe. */
const COMMANDS = [
  "zstd",
  "zstd --long=31",
  "pzstd -1 -p 2",
  "bzip2",
  "bzip2 -1",
  "pbzip2 -b5",
  "xz -1 -T2 --block-size=512KiB",
  "bgzip",
];
const TABLE = generateBuffer("mixed", { bytes: 2_200_000 });
/** How many cuts, and how many changed bytes, each file is tried with. */
const DAMAGES = Number(process.env.CODEC_DAMAGES ?? 2);

function written(bytes: Buffer): string {
  const input = path("table");
  writeFileSync(input, bytes);
  return input;
}

function compressed(command: string, input: Buffer): Buffer {
  const [tool = "", ...flags] = command.split(" ");
  return execFileSync(tool, [...flags, "-c"], { input, maxBuffer: Infinity, stdio: "pipe" });
}

let plain: Cells;

beforeAll(async () => {
  plain = await cellsOf(await convertTable(TABLE));
});

describe.each(COMMANDS)("%s", (command) => {
  let file: Buffer;

  beforeAll(() => {
    file = compressed(command, TABLE);
  });

  test("gives the plain file's values, and verify agrees", async () => {
    const [input, output] = [written(file), path("table.h5")];
    expect(await runCli("convert", input, "-o", output, "-j", "2")).toMatchObject({ status: 0 });
    // Not toEqual, which takes seconds over so many cells.
    expect(isDeepStrictEqual(await cellsOf(output), plain)).toBe(true);
    expect(await runCli("verify", input, output)).toMatchObject({ status: 0 });
  });

  test("is refused when cut at random points, or with a byte changed", async () => {
    const random = new Random(command.length);
    for (let count = 0; count < DAMAGES; count++) {
      const at = 16 + random.below(file.length - 16);
      const changed = Buffer.from(file).fill(file.readUInt8(at) ^ (1 + random.below(255)), at, at + 1);
      for (const bytes of [file.subarray(0, at), changed]) {
        const output = path("table.h5");
        await expect(convert(written(bytes), { output, workers: 1 + (count % 2) }), `byte ${at}`).rejects.toMatchObject(
          {
            kind: "input",
            message: expect.stringContaining("cut short or damaged"),
          },
        );
        expect(existsSync(output)).toBe(false);
      }
    }
  });
});

describe.each(["zstd", "zstd --long=31", "bzip2", "xz -0", "bgzip"])("64 GB in one line, from %s", (command) => {
  test("is refused in bounded memory", async () => {
    const rows = compressed(command, Buffer.from(`id\tname\n${"1\tAda\n".repeat(500_000)}`));
    const letters = compressed(command, Buffer.alloc(16_000_000, "a"));
    const [input, usage] = [written(Buffer.concat([rows, ...new Array(4000).fill(letters)])), path("usage")];
    const measured = ["--quiet", "--format=%M", `--output=${usage}`, process.execPath, BIN];
    const { status, stderr } = await runProgram("time", [...measured, "convert", input, "-o", path("a.h5"), "-j", "2"]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/line 500002.*256 MiB/)]);
    expect(Number(readFileSync(usage, "utf8")) * KiB).toBeLessThan(2 * GiB);
  });
});
