import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { convert } from "../../../library/convert/convert.ts";
import { verify } from "../../../library/verify/verify.ts";
import { cellsOf, runCli, workshop } from "../../support/outputs.ts";

const shop = workshop();
const HEADER = "# made up\npart\tmass\tcount\tspare\n";
const ROWS = 'bolt\t1.25\t4\ttrue\n"nut\n""M4"""\t0.1\t9\tfalse\nwasher\0\tNA\t-2\ttrue\n';

function file(contents: string | Buffer): string {
  const path = shop.path("table.tsv");
  writeFileSync(path, contents);
  return path;
}

async function converted(input: string | string[], settings = {}): Promise<string> {
  return (await convert(input, { ...settings, output: shop.path("table.h5") })).output.location;
}

function change(path: string, from: Buffer, to: Buffer): void {
  const bytes = readFileSync(path);
  bytes.set(to, bytes.indexOf(from));
  writeFileSync(path, bytes);
}

const float = (value: number) => Buffer.from(Float64Array.of(value).buffer);

test.each([
  {},
  { strings: "fixed" },
  { strings: "packed", compress: "gzip" },
  { matrix: ["x=2-3:float32"] },
  { anndata: true },
  { select: ["count", "part"], columns: ["part", "b", "count", "d"] },
  { types: { mass: "float16", count: "uint8" }, badRows: "skip" },
])("an output made with %j matches its source", async (settings) => {
  const input = file(HEADER + ROWS);
  expect(await verify([input], await converted(input, settings))).toContain("matches its source in every cell");
});

test("what was taken on trust is said", async () => {
  const input = file(`${HEADER + ROWS}(3 rows)\n`);
  const [, trusted] = (await verify([input], await converted(input))).split("\n");
  expect(trusted).toMatch(
    /^taken on trust.*line 2 is the header.*tab-separated.*1 line skipped, 1 closing line skipped/,
  );
});

test("a backslash does not hide the end of a comment, and still escapes a line end elsewhere", async () => {
  const input = file('a\tb\n#c:\\\np\t"q\n#\\\n"\nr\ts\\\n#\\\nt\n');
  const output = await converted(input, { comment: "#", escapes: "backslash", header: true });
  expect(await cellsOf(output)).toEqual({ a: ["p", "r"], b: ["q\n#\n", "s\n#\nt"] });
  expect(await verify([input], output)).toContain("in every cell: 2 rows");
});

test("a merge is checked against all its sources, in order", async () => {
  const inputs = [file(HEADER + ROWS), file(gzipSync("part,mass,count,spare\npin,2,1,false\n"))];
  const output = await converted(inputs);
  expect(await verify(inputs, output)).toContain("4 rows");
  await expect(verify(inputs.slice(0, 1), output)).rejects.toThrow("made from 2 inputs");
});

test("one changed byte of text fails, with exit 1", async () => {
  const input = file(HEADER + ROWS);
  const output = await converted(input);
  change(output, Buffer.from("washer"), Buffer.from("wosher"));
  const { status, stderr } = await runCli("verify", input, output);
  expect(status).toBe(1);
  expect(stderr).toMatch(/line 6: column “part” is “washer.*”, but the output has “wosher\\u0000” at index 2/);
});

test("a number changed in its last bit fails", async () => {
  const input = file(HEADER + ROWS);
  const output = await converted(input);
  change(output, float(1.25), float(1.25 + 2 ** -52));
  await expect(verify([input], output)).rejects.toThrow(
    "line 3: column “mass” is “1.25”, but the output has “1.2500000000000002”",
  );
});

test("a missing row fails, and so does an extra one", async () => {
  const [short, long] = [file(HEADER + ROWS), file(`${HEADER + ROWS}pin\t2\t1\tfalse\n`)];
  await expect(verify([long], await converted(short))).rejects.toThrow("line 7: this row is missing from the output");
  await expect(verify([short], await converted(long))).rejects.toThrow("it has 3 rows, and the output has 4");
});

test("another name for a column fails", async () => {
  const output = await converted(file(HEADER + ROWS));
  await expect(verify([file(HEADER.replace("mass", "size") + ROWS)], output)).rejects.toThrow(
    "column 2 is named “size”",
  );
});
