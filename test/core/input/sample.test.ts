import fc from "fast-check";
import { expect, test } from "vitest";
import { readRows } from "../../../core/input/rows/reference.ts";
import { locateRows } from "../../../core/input/sniff/row-bounds.ts";
import { readSample } from "../../../core/input/sniff/sample.ts";

const PIECES = ["a", "1", " ", "\t", ",", ":", "::", '"', "'", "\\", "\n", "\r", "\r\n", "é", "\ufeff", "\0", "#"];

const syntaxes = fc.record({
  delimiter: fc.constantFrom("\t", ",", "::", "é"),
  newline: fc.constantFrom("\n", "\r"),
  quotes: fc.constantFrom("none", "csv", "trial"),
  escapes: fc.constantFrom(false, "backslash", "quotes"),
  skipsInitialSpace: fc.boolean(),
  keepsMarks: fc.boolean(),
});
const texts = fc
  .array(fc.oneof({ weight: 30, arbitrary: fc.constantFrom(...PIECES) }, fc.constant(Uint8Array.of(0xff))), {
    size: "medium",
  })
  .map((pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece))));

const told = ({ cells, rowError, hasStrayQuote, signs }) => ({ cells, rowError, hasStrayQuote, signs });

test("a sample's rows are those of the reference parser, although plain ones are only split", async () => {
  await fc.assert(
    fc.asyncProperty(texts, syntaxes, async (bytes, syntax) => {
      const head = { bytes, isWhole: true };
      const { rows } = locateRows(head, syntax);
      const expected = [];
      const text = Buffer.concat(rows.map(({ start, end }) => bytes.subarray(start, end)));
      for await (const batch of readRows([text], syntax)) expected.push(...batch);
      expect((await readSample(head, rows, syntax)).map(told)).toEqual(expected.map(told));
    }),
    { numRuns: Number(process.env.PROPERTY_RUNS ?? 2000) },
  );
});
