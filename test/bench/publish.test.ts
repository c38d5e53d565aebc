import { expect, test } from "vitest";
import { chartOf } from "../../bench/chart.ts";
import { fillBlocks } from "../../bench/publish.ts";
import type { Results } from "../../bench/results.ts";
import { blocksOf } from "../../bench/tables.ts";

const runs = (...times: number[]) => times.map((seconds) => ({ seconds, peakBytes: seconds * 1e8 }));
const ours = runs(1, 2, 4);
const results: Results = {
  shapes: { text: { rows: 4e6, bytes: 1e9, ours, against: { pyarrow: { ours, theirs: runs(5, 4, 12) } } } },
};

test("a published ratio is the median over paired rounds, with their range, and memory is the highest peak", () => {
  expect(blocksOf(results).get("shapes")).toContain("| Sentence pairs, 1.0 GB | 2.00 s | 400 MB | 3.00× (2.00–5.00) |");
});

test("against cp, the least times are compared", () => {
  const against = { cp: { ours, theirs: runs(3, 0.25, 1) } };
  expect(blocksOf({ shapes: { text: { rows: 4e6, bytes: 1e9, ours, against } } }).get("shapes")).toContain("| 4.00× |");
});

test("the headline sets each shape against its fastest peer", () => {
  const against = { pyarrow: { ours, theirs: runs(5, 8, 16) }, polars: { ours, theirs: runs(2, 4, 8) } };
  expect(blocksOf({ shapes: { text: { rows: 4e6, bytes: 1e9, ours, against } } }).get("headline")).toContain(
    "| Sentence pairs, 1.0 GB | polars + h5py | 2.00 s | 400 MB | 2.00× (2.00–2.00) |",
  );
});

test("publishing rewrites only the marked blocks, and leaves no figure that has no result", () => {
  const page = "a\n<!-- bench:x -->\nold\n<!-- /bench -->\nb\n<!-- bench:y -->\nold\n<!-- /bench -->\n";
  expect(fillBlocks(page, new Map([["x", "new"]]))).toBe(
    "a\n<!-- bench:x -->\n\nnew\n\n<!-- /bench -->\nb\n<!-- bench:y -->\n\nNot measured.\n\n<!-- /bench -->\n",
  );
});

test("the chart's bars are in proportion to speed", () => {
  const widths = [...(chartOf(results) ?? "").matchAll(/class="(?:ours|peer)" x="\d+" y="\d+" width="([\d.]+)"/g)];
  expect(Number(widths[0]?.[1]) / Number(widths[1]?.[1])).toBeCloseTo(2.5);
});
