import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile, truncate, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { generateBuffer } from "../../../bench/generate.ts";
import { RoundTrip } from "../../../library/export/round-trip.ts";
import { tsvOf } from "../../../library/export/tsv.ts";
import { openStoredTable } from "../../../library/reader/table.ts";
import { SAMPLE, SAMPLE_TSV } from "../../support/layouts.ts";
import { BIN, cellsOf, runCli, workshop } from "../../support/outputs.ts";

const { convert, path } = workshop();

/** Exports, and converts again with the flags that the export names. Gives those flags. */
async function roundTrip(output: string): Promise<string> {
  const { status, stdout, stderr } = await runCli("export", output);
  expect(status).toBe(0);
  const [, flags = ""] = /^note: to convert this back to the same values, give (.*)\n$/.exec(stderr) ?? [];
  expect(stderr === "").toBe(flags === "");
  const words = flags.match(/'[^']*'|\S+/g)?.map((word) => word.replaceAll("'", "")) ?? [];
  expect(await cellsOf(await convert(stdout, ...words))).toEqual(await cellsOf(output));
  return flags;
}

test.each(["--strings vlen", "--strings packed --matrix x=6-:float32", "--matrix x=6- --anndata"])(
  "%s exports as TSV that converts back with no flags",
  async (flags) => {
    const { stdout, stderr } = await runCli("export", await convert(SAMPLE_TSV, ...flags.split(" ")));
    expect(stderr).toBe("");
    expect(await cellsOf(await convert(stdout))).toEqual(SAMPLE);
  },
);

test("floats stay floats, whole or not", async () => {
  const output = await convert("x\ty\n1.0\t0.1\n-0.0\t1e21\n100000000000000000000.0\t-Inf\n", "--type", "y=float32");
  expect((await runCli("export", output)).stdout).toBe(
    "x\ty\n1.0\t0.10000000149011612\n-0.0\t1.0000000200408773e+21\n100000000000000000000.0\t-Inf\n",
  );
  expect(await roundTrip(output)).toBe("");
});

test.each([
  ["sentence pairs with stray quotes", generateBuffer("text", { rows: 300 }).toString(), "", ""],
  ["one column with empty cells at both ends", 'word\n""\nsome\n""\n""\n', "--header", ""],
  ["a first name that starts with #", "x\tn\nq\t1\nr\t2\n", "--columns #id,n", ""],
  ["text that looks like numbers", "zip code\tn\n12345\t1\n67890\t2\n", "--type 1=text", "--type 'zip code=text'"],
  ["a float column with no values", "a\tb\n1\tNA\n2\t\n", "--type b=float64", "--type b=float64"],
  ["integers past int64", "n\tm\n18446744073709551615\t1\n1\t2\n", "--type n=uint64", "--type n=uint64"],
  ["names that look like data", "7\t3\n1\t2\n5\t6\n", "--header", "--header"],
  ["one column that looks like CSV", "name,age\nAda,36\nAlan,41\n", "-d tab --header", "-d tab"],
  ["NULs", "id\tword\n1\ta\0b\n2\tc\n", "", ""],
  ["a row that repeats the header", "a\tb\n1\t2\na\tb\n", "--header --no-concatenated", "--no-concatenated"],
  ["closing rows of empty cells", "id\tword\na\tone\n\t\n\t\n", "--header --no-skip-empty-rows", ""],
  ["lines of a cell that could be rows", 'id\tword\n1\t"a\n2\tb"\n', "--quotes csv", "--quotes csv"],
  [
    "many columns of numbers as text",
    `${[..."abcdefghij"].join("\t")}\n${"1\t".repeat(9)}1\n`,
    "--all-text",
    "--type 1-10=text",
  ],
])("%s: the export converts back, with the flags that it names", async (_, tsv, flags, needed) => {
  expect(await roundTrip(await convert(tsv, ...flags.split(" ").filter(Boolean)))).toBe(needed);
});

test.each([
  ["a count under numbers", "n\n1\n2\n(2 rows)\n"],
  ["a count beside an empty cell", "id\ttext\na\tone\nb\ttwo\n\t2 rows selected.\n"],
  ["a Ctrl-Z", "word\nsome\n\x1a\n"],
])("a last row that looks like a footer, as %s does, converts back", async (_, tsv) => {
  const output = await convert(tsv, "--header", "--skip-footer", "0");
  expect((await runCli("export", output)).stdout.split("\n")).toHaveLength(tsv.split("\n").length);
  expect(await roundTrip(output)).toContain("--skip-footer 0");
});

test("any small table of awkward cells converts back", async () => {
  const piece = fc.constantFrom('"', "\t", "\n", "\r", ",", ";", "#", " ", "\\", "1", ".", "a", "NA", "true", "\ufeff");
  const cell = fc.array(piece, { maxLength: 3 }).map((pieces) => `"${pieces.join("").replaceAll('"', '""')}"`);
  const table = fc
    .integer({ min: 1, max: 3 })
    .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 1, maxLength: 5 }));
  const flags = ["--header", "-d", "tab", "--quotes", "csv", "--skip-lines", "0", "--all-text"];
  await fc.assert(
    fc.asyncProperty(table, async (rows) => {
      const header = ["p", "q", "r"].slice(0, rows[0]?.length);
      const output = await convert([header, ...rows].map((row) => `${row.join("\t")}\n`).join(""), ...flags);
      const stored = await openStoredTable(output);
      const opened = stored.table;
      const watcher = new RoundTrip(opened.columns, "-");
      const tsv = Buffer.concat([...tsvOf(stored, watcher)]);
      opened.close();
      expect(await cellsOf(await convert(tsv, ...(await watcher.flags())))).toEqual(await cellsOf(output));
    }),
    { seed: 5, numRuns: 60 },
  );
});

test("-o writes a file, and replaces one only with -f", async () => {
  const [output, tsv] = [await convert("n\tword\n1\tone\n"), path("export.tsv")];
  await writeFile(tsv, "precious");
  expect(await runCli("export", output, "-o", tsv)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("give -f"),
  });
  expect(await readFile(tsv, "utf8")).toBe("precious");
  expect(await runCli("export", output, "-o", tsv, "-f")).toEqual({ status: 0, stdout: "", stderr: "" });
  expect(await readFile(tsv, "utf8")).toBe("n\tword\n1\tone\n");
});

test.each(["x.parquet", "x.CSV", "x.tsv.gz", "x.h5"])(
  "-o %s is refused, since it promises another format",
  async (name) => {
    const tsv = path(name);
    expect(await runCli("export", await convert("n\n1\n"), "-o", tsv)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("but would hold plain TSV; end its name in .tsv"),
    });
    expect((await readdir(dirname(tsv))).filter((each) => tsv.endsWith(each))).toEqual([]);
  },
);

test("a damaged file is one message, and leaves no export behind", async () => {
  const [zeroed, cut, tsv] = [await convert(SAMPLE_TSV), await convert(SAMPLE_TSV), path("unwritten.tsv")];
  const bytes = await readFile(zeroed);
  await writeFile(zeroed, bytes.fill(0, bytes.indexOf("gene-2000"), bytes.indexOf("gene-2000") + 200));
  await truncate(cut, 9000);
  for (const output of [zeroed, cut]) {
    const { status, stderr } = await runCli("export", output, "-o", tsv);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^[^\n]* is (damaged|truncated): [^\n]*\n$/)]);
  }
  expect((await readdir(dirname(tsv))).filter((name) => name.includes("unwritten"))).toEqual([]);
});

test("a reader that closes the pipe is no error", async () => {
  const child = spawn(process.execPath, [BIN, "export", await convert(generateBuffer("text", { bytes: 3e6 }))]);
  child.stdout.once("data", () => child.stdout.destroy());
  const [[status], stderr] = await Promise.all([once(child, "close"), text(child.stderr)]);
  expect([status, stderr]).toEqual([0, ""]);
});
