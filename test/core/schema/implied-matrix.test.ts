import { expect, test } from "vitest";
import { lines, reader } from "../input/reading.ts";

const { read } = reader();
const COUNTS = lines("gene\tsize\ta\tb\tc", "G1\t900\t9007199254740993\t0\t1", "G2\t450\t2\t3\t4");

test.each([
  [{ "2-": "int64" }, ["size", "a", "b", "c"]],
  [{ "b-": "uint64" }, ["b", "c"]],
  [{ a: "int64", b: "int64", c: "int64" }, ["a", "b", "c"]],
  [{ a: "int64", c: "int64" }, ["size", "b"]],
])("with --anndata and the types %j, X holds %j", async (types, names) => {
  const { columns, cells } = await read(COUNTS, { anndata: true, types });
  expect(columns.filter(({ matrix }) => matrix === "X").map(({ name }) => name)).toEqual(names);
  expect(cells.a).toEqual([9007199254740993n, 2n]);
});
