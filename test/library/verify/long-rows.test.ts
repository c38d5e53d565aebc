// A long row is compared in every byte, in a few times its size of memory.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { convert } from "../../../library/index.ts";
import { BIN, workshop } from "../../support/outputs.ts";

const shop = workshop();
const ROW_BYTES = 40_000_000;
const REPORT_PEAK = "data:text/javascript,process.on('exit',()=>console.log(process.resourceUsage().maxRSS*1024))";

function table(row) {
  const path = shop.path("in.csv");
  writeFileSync(path, `id,text\n${'1,"a, b"\n'.repeat(200)}${row}\n3,"c ""d"""\n4,end\n`);
  return path;
}

async function converted(input) {
  const { output } = await convert(input, { output: shop.path("out.h5"), badRows: "skip" });
  return output.location;
}

function verified(input, output, threads = 1) {
  const args = ["--import", REPORT_PEAK, BIN, "verify", input, output, "-j", String(threads)];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, stderr, peak: Number(stdout.trim().split("\n").at(-1)) };
}

test.each([
  ["a quoted cell with commas, quotes and line ends", `2,"${`${"a".repeat(92)} ""c"",\n`.repeat(ROW_BYTES / 100)}"`],
  ["a skipped row of commas", `"2""a"${",".repeat(ROW_BYTES)}`],
])(
  "%s takes under seven times its size",
  async (_, row) => {
    const [short, long] = [table("2,x"), table(row)];
    const [usual, own] = [verified(short, await converted(short)), verified(long, await converted(long))];
    expect([usual.status, own.status]).toEqual([0, 0]);
    expect(own.peak - usual.peak).toBeLessThan(7 * ROW_BYTES);
  },
  120_000,
);

test("a difference at the end of a long cell is found, and one after it has its line", async () => {
  const lines = `${"a".repeat(1000)} ""b"",\n`.repeat(10_000);
  const row = (end) => `2,"${lines}${end}"`;
  const output = await converted(table(`${row("x")}\n5,y`));
  expect(verified(table(`${row("z")}\n5,y`), output, 2).stderr).toMatch(/line 202\b.*z”, but the output has “.*x”/);
  expect(verified(table(`${row("x")}\n5,z`), output, 2).stderr).toMatch(/line 10,?203\b.*“z”, but the output has “y”/);
}, 120_000);
