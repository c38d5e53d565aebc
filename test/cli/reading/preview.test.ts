import { expect, test } from "vitest";
import { alignedPreview } from "../../../cli/reading/preview.ts";
import { openTable } from "../../../library/reader/table.ts";
import { runCli, workshop } from "../../support/outputs.ts";

const { convert } = workshop();
const TSV = `id\tcity\tnote\tshare\n1\t東京\t"two\nlines"\t0.1\n22\tOslo\t\x1b[31m${"long ".repeat(20)}\t2\n333\tLima\t\t3\n`;

test("head gives a pipe the first rows in full, with control characters escaped", async () => {
  expect(await runCli("head", await convert(TSV, "--type", "share=float32"), "-n", "2")).toEqual({
    status: 0,
    stdout: `id\tcity\tnote\tshare\n1\t東京\ttwo\\nlines\t0.1\n22\tOslo\t\\u001b[31m${"long ".repeat(20)}\t2.0\n`,
    stderr: "",
  });
});

test("a count of rows that is no number is wrong usage", async () => {
  expect((await runCli("head", "a.h5", "-n", "few")).status).toBe(2);
});

test("a terminal gets aligned columns, with text shortened and then columns left out to fit", async () => {
  const table = await openTable(await convert(TSV));
  expect(alignedPreview(table, 10, 40)).toEqual([
    " id  city  note                    share\n",
    "  1  東京  two\\nlines                0.1\n",
    " 22  Oslo  \\u001b[31mlong long l…    2.0\n",
    "333  Lima                            3.0\n",
  ]);
  expect(alignedPreview(table, 1, 12)).toEqual(["id  city\n", " 1  東京\n", "… and 2 more columns\n"]);
  table.close();
});
