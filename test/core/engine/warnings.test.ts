import { expect, test } from "vitest";
import { reader } from "../input/reading.ts";

const { read } = reader();

test("anndata warns when a column of ids goes into X, or a sample is left out of it", async () => {
  const ids = await read("gene\ts1\ts2\n7157\t1.5\t2.5\n672\t3.5\t4.5\n", { anndata: true });
  expect(ids.warnings).toEqual([expect.stringContaining("even any of ids")]);
  const stray = await read("gene\ts1\ts2\nTP53\t1.5\t?\nBRCA1\t3.5\t4.5\n", { anndata: true });
  expect(stray.warnings).toContainEqual(expect.stringContaining("column “s2” went into obs"));
});

test("a sample with no measurements stays in anndata's X", async () => {
  const { cells, warnings } = await read("id\ta\tb\tc\nx\t1\tNA\t2\ny\t2\tNA\t3\n", { anndata: true });
  expect([cells.b, warnings]).toEqual([[NaN, NaN], []]);
});

test("decimal commas in a column that is not selected still make 1.234 doubtful", async () => {
  const { warnings } = await read("a\tb\n1,5\t1.234\n2,5\t2.000\n", { select: ["b"] });
  expect(warnings).toEqual([expect.stringContaining("--decimal")]);
});

test("of two types for a column, the narrower selector's wins", async () => {
  const { cells } = await read("a\tb\tc\n1\t2\t3\n", { header: true, types: { "1-": "float32", 2: "text" } });
  expect(cells).toEqual({ a: [1], b: ["2"], c: [3] });
});

test("a skipped row that swallowed several lines is told of", async () => {
  const { warnings } = await read('a,b\n0,v\n1,"x\n2,y\n3,z\n4,"w"\n5,v\n', { badRows: "skip" });
  expect(warnings).toContainEqual(expect.stringContaining("take 4 lines"));
});

test("empty lines above a headerless column are told of", async () => {
  expect((await read("\n\nbolt\nnut\n", { header: false })).notes).toEqual([
    expect.stringContaining("starts on line 3"),
  ]);
});
