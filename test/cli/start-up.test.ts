import { readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { HALVES } from "../core/input/compressed.ts";
import { PARTS } from "../core/input/reading.ts";
import { BIN, runCli, workshop } from "../support/outputs.ts";
import { outputOf } from "../support/program.ts";

const { path } = workshop();

const DECODERS =
  /decoders\/|codecs\/(gzip|inflater|zstd|xz|bzip2)|parallel-unpack|block-index|archives\/(zip|tar|rereader)/;

/** The decoders' source files that a conversion runs. esbuild makes each a function, and names that by its path. */
async function decodersLoadedFor(table: string | Buffer): Promise<string[]> {
  const [input, folder] = [path("table"), path("coverage")];
  await writeFile(input, table);
  await outputOf(process.execPath, [BIN, "convert", input], { env: { NODE_V8_COVERAGE: folder } });
  const [file] = await readdir(folder);
  const { result } = JSON.parse(await readFile(join(folder, file), "utf8"));
  return result
    .flatMap(({ functions }) => functions)
    .filter(({ functionName, ranges }) => DECODERS.test(functionName) && ranges[0].count > 0)
    .map(({ functionName }) => functionName)
    .sort();
}

test("the threads that start early for a large file do not keep a refused command running", async () => {
  const input = path("large.tsv");
  await writeFile(input, "1\t2\n".repeat(3_000_000));
  expect(await runCli("convert", input, "--sparse")).toMatchObject({ status: 2 });
  expect(await runCli("convert", input)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("3,000,000 rows"),
  });
});

test("a plain file loads no decoder, and a compressed one only its own", async () => {
  expect(await decodersLoadedFor(PARTS)).toEqual([]);
  const forXz = await decodersLoadedFor(Buffer.concat(HALVES.xz));
  expect(new Set(forXz.map(dirname))).toEqual(new Set(["core/input/codecs/xz"]));
});

test.each(["main", "worker", "verify-worker"])(
  "the bytecode of %s is used by the Node that built it, and by no other",
  async (name) => {
    const file = join(dirname(BIN), `${name}.program.js`);
    const check = `const { readFileSync } = require("fs");
    const cachedData = readFileSync(process.argv[1] + ".cache");
    console.log(new vm.Script(readFileSync(process.argv[1], "utf8"), { cachedData }).cachedDataRejected)`;
    const isSameNode = (await readFile(".cache/last-build", "utf8")).includes(` ${process.version} `);
    expect(await outputOf(process.execPath, ["--eval", check, file])).toBe(`${!isSameNode}\n`);
  },
);
