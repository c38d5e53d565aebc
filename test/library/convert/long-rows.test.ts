// V8 ends the process when one `replace` has tens of millions of matches. These rows are within the stated limit.
import { readFile, writeFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { runCli, workshop } from "../../support/outputs.ts";

const { convert, path } = workshop();
const ROWS = `n\tword\n${"1\tone\n".repeat(20_000)}`;

test("a skipped row of 70 million tabs is in the rejects file, whole, and verify passes over it", async () => {
  const [input, output] = [path("tabs.tsv"), path("tabs.h5")];
  await writeFile(input, `${ROWS}${"\t".repeat(70e6)}\n2\ttwo\n`);
  expect(await runCli("convert", input, "-o", output, "--bad-rows", "skip")).toMatchObject({ status: 0 });
  const start = "line\treason\trow\n20002\texpected 2 tab-separated cells, found 70000001\t";
  const expected = Buffer.concat([Buffer.from(start), Buffer.alloc(140e6, "\\t"), Buffer.from("\n")]);
  expect((await readFile(`${output}.rejects.tsv`)).equals(expected)).toBe(true);
  expect(await runCli("verify", input, output)).toMatchObject({ status: 0, stderr: "" });
});

test("head and export give a cell of 40 million line breaks, whole", async () => {
  const tsv = `${ROWS}2\t"${"\n".repeat(40e6)}"\n`;
  const output = await convert(tsv);
  const [head, exported] = [await runCli("head", output, "-n", "20001"), await runCli("export", output)];
  expect([head.status, head.stdout === `${ROWS}2\t${"\\n".repeat(40e6)}\n`]).toEqual([0, true]);
  expect([exported.status, exported.stdout === tsv]).toEqual([0, true]);
});
