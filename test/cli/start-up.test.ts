import { copyFile, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { stamped } from "../../library/threads/bytecode.ts";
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

/** Runs `--version` from a copy of the command, whose bytecode is of a program that prints something else. */
async function versionWithBytecode(change: (saved: Buffer) => Buffer): Promise<string> {
  const folder = path("copy");
  await mkdir(join(folder, "dist"), { recursive: true });
  for (const name of ["../package.json", "cli.js", "start.cjs", "main.program.js"])
    await copyFile(join(dirname(BIN), name), join(folder, "dist", name));
  // V8 knows a source only by its length.
  const { length } = await readFile(join(folder, "dist/main.program.js"), "utf8");
  const script = `const source = 'console.log("from bytecode"); (function () {})'.padEnd(${length});
    fs.writeFileSync(process.argv[1], new vm.Script(source).createCachedData())`;
  const cache = join(folder, "dist/main.program.js.cache");
  await outputOf(process.execPath, ["--eval", script, cache]);
  await writeFile(cache, change(stamped(await readFile(cache))));
  return outputOf(process.execPath, [join(folder, "dist/cli.js"), "--version"]);
}

test("bytecode is used only if this very Node made it", async () => {
  expect(await versionWithBytecode((saved) => saved)).toBe("from bytecode\n");
  const ofAnotherNode = (saved: Buffer) => Buffer.concat([Buffer.from("v0"), saved.subarray(2)]);
  expect(await versionWithBytecode(ofAnotherNode)).toMatch(/^\d+\.\d+\.\d+\n$/);
});
