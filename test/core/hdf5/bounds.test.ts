import { crc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { boundsLine, hasBounds, MAX_BOUNDS_LINE_BYTES } from "../../../core/hdf5/bounds.ts";
import type { Dataset } from "../../../core/hdf5/structure.ts";
import { type ColumnType, definitionOf, type NumberArray } from "../../../core/job/column-types.ts";
import { extremesOf } from "../../../core/kernel/extremes.ts";

const STORED = Buffer.from("a chunk after its filters");
const LEAST_INT64 = -(2n ** 63n);

const datasetOf = (type: ColumnType): Dataset => ({
  path: "x",
  attributes: {},
  type,
  elementBytes: definitionOf(type).bytes,
  rows: 20,
  chunkRows: 10,
  deflate: 4,
  isContiguous: false,
  isQueried: true,
});

const lineOf = (type: ColumnType, values: NumberArray) =>
  boundsLine(datasetOf(type), values.length, extremesOf(new Uint8Array(values.buffer), type), STORED);

test.each<[ColumnType, NumberArray, string]>([
  ["bool", Uint8Array.of(1, 1), "1 1 0"],
  ["bool", Uint8Array.of(1, 0), "0 1 0"],
  ["int8", Int8Array.of(5, -128, 127), "-128 127 0"],
  ["uint16", Uint16Array.of(65535, 3), "3 65535 0"],
  ["uint32", Uint32Array.of(2 ** 32 - 1, 7), "7 4294967295 0"],
  ["int64", BigInt64Array.of(2n ** 31n, -1n, 2n ** 31n - 1n, -(2n ** 32n)), "-4294967296 2147483648 0"],
  ["int64", BigInt64Array.of(LEAST_INT64, LEAST_INT64 + 1n, 2n ** 63n - 1n), `${LEAST_INT64 + 1n} ${2n ** 63n - 1n} 1`],
  ["int64", BigInt64Array.of(LEAST_INT64), `${2n ** 63n - 1n} ${LEAST_INT64} 1`],
  ["int64", BigInt64Array.of(2n ** 53n + 1n, 2n ** 60n + 1n), `${2n ** 53n + 1n} ${2n ** 60n + 1n} 0`],
  ["int64", BigInt64Array.of(-(2n ** 53n) - 1n), `${-(2n ** 53n) - 1n} ${-(2n ** 53n) - 1n} 0`],
  ["int32", Int32Array.of(3, -(2 ** 31), 2 ** 31 - 1), "-2147483648 2147483647 0"],
  ["uint64", BigUint64Array.of(2n ** 63n, 0n, 2n ** 64n - 1n), `0 ${2n ** 64n - 1n} 0`],
  ["float32", Float32Array.of(0.1), "0.10000000149011612 0.10000000149011612 0"],
  ["float64", Float64Array.of(NaN, -Infinity, 2), "-Infinity 2 1"],
  ["float32", Float32Array.of(1, 2, NaN, -3, 0), "-3 2 1"],
  ["float64", Float64Array.of(NaN), "Infinity -Infinity 1"],
  ["float64", Float64Array.of(-1.2345678901234567e-6), "-0.0000012345678901234567 -0.0000012345678901234567 0"],
])("a chunk of %s with %s has the bounds %s", (type, values, figures) => {
  const checked = Buffer.concat([STORED.subarray(-16), Buffer.from(`${type} ${values.length} 25 ${figures}`)]);
  const line = lineOf(type, values);
  expect(line).toBe(`${figures} ${crc32(checked)}\n`);
  expect(line.length).toBeLessThanOrEqual(MAX_BOUNDS_LINE_BYTES);
});

test("only a compressed dataset of several chunks has bounds", () => {
  const changes = [{}, { deflate: 0 }, { rows: 10 }, { isQueried: false }, { type: "float16" }] as const;
  expect(changes.map((change) => hasBounds({ ...datasetOf("int8"), ...change }))).toEqual([
    true,
    ...Array(4).fill(false),
  ]);
});

test.each([
  ["int8", Int8Array],
  ["uint8", Uint8Array],
  ["int16", Int16Array],
  ["uint16", Uint16Array],
  ["int32", Int32Array],
  ["uint32", Uint32Array],
  ["float32", Float32Array],
  ["float64", Float64Array],
] as const)("the bounds of any chunk of %s are its least and greatest", (type, Values) => {
  const clustered = fc.tuple(fc.nat(65535), fc.nat(16), fc.array(fc.nat(65535), { minLength: 1, maxLength: 40 }));
  const property = fc.property(clustered, ([base, bits, offsets]) => {
    const values = new Values(offsets.map((offset) => base + (offset % 2 ** bits)));
    const line = lineOf(type, values);
    expect(line.split(" ", 2).map(Number)).toEqual([Math.min(...values), Math.max(...values)]);
  });
  fc.assert(property, { numRuns: 1000 });
});
