import { expect, test } from "vitest";
import {
  checkReplaceable,
  isCurrentOutput,
  outputKey,
  outputMetadata,
} from "../../../../lambda/steps/publish/output-metadata.ts";
import { DEPLOYMENT } from "../bucket.ts";

const run = { id: "first", key: "input/x/año 1+2.tsv", etag: "e1", startedAt: "2026-01-01T00:00:01.000Z" };
const output = { size: 1, etag: "o", metadata: outputMetadata(run, { header: true, compress: "gzip" }, 0) };

test("an output keeps its input's folders", () => {
  expect(outputKey(DEPLOYMENT, "input/x.tsv/a.tsv.gz", {})).toBe("output/x.tsv/a.h5");
  expect(outputKey({ inputPrefix: "", outputPrefix: "" }, "a.tsv", { extension: "hf5" })).toBe("a.hf5");
});

test("metadata is ASCII and fits in S3's 2 KB, whatever the key", () => {
  const metadata = JSON.stringify(
    outputMetadata({ ...run, id: "r".repeat(80), key: `input/${"😀".repeat(250)}` }, {}, 0),
  );
  expect(metadata).toMatch(/^[!-~]{1,2048}$/);
});

test("an output is current only for the same bytes under the same key with the same settings", () => {
  const same = { compress: "gzip", shardSize: 5, header: true };
  expect(isCurrentOutput(output, run, same)).toBe(true);
  expect([
    isCurrentOutput(undefined, run, same),
    isCurrentOutput(output, { ...run, etag: "e2" }, same),
    isCurrentOutput(output, { ...run, key: "input/x/año 1+2.csv" }, same),
    isCurrentOutput(output, run, { header: true }),
  ]).toEqual([false, false, false, false]);
});

test("another input's output, and a file that is not ours, are never replaced", () => {
  expect(() => checkReplaceable("o.h5", output, { ...run, key: "input/x/año 1+2.csv" }, {})).toThrow(
    "o.h5 exists and was made from another input, “año 1+2.tsv”",
  );
  expect(() => checkReplaceable("o.h5", { ...output, metadata: {} }, run, {})).toThrow("not written by this pipeline");
});

test("a run gives way to a later one that had other settings, and to no other", () => {
  const earlier = { ...run, id: "earlier", startedAt: "2026-01-01T00:00:00.000Z" };
  expect(() => checkReplaceable("o.h5", output, earlier, {})).toThrow("a later run has converted");
  checkReplaceable("o.h5", output, earlier, { header: true, compress: "gzip" });
  checkReplaceable("o.h5", output, { ...earlier, etag: "e2" }, {});
  checkReplaceable("o.h5", output, { ...run, id: "later", startedAt: "2026-01-01T00:00:02.000Z" }, {});
});
