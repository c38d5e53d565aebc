import { expect, test } from "vitest";
import { outputName } from "../../../core/input/bytes/output-name.ts";
import { parseS3Url } from "../../../core/job/names.ts";

test.each([
  ["a.tsv", {}, "a.h5"],
  ["a.TSV.gz", {}, "a.h5"],
  ["a.csv.txt", {}, "a.csv.h5"],
  ["a.bed.bgz", {}, "a.bed.h5"],
  ["a.table", {}, "a.table.h5"],
  ["a.tsv", { anndata: true }, "a.h5ad"],
  ["C4_200M.tsv-00000-of-00010", {}, "C4_200M.h5-00000-of-00010"],
  ["C4_200M.tsv-00000-of-00010", { extension: "hf5" }, "C4_200M.hf5-00000-of-00010"],
])("%s with %j gives %s", (input, settings, output) => {
  expect(outputName(input, settings)).toBe(output);
});

test("a key in a URL is taken as it stands", () => {
  expect(parseS3Url("s3://b/año 1+2 100%/a?.tsv")).toEqual({ bucket: "b", key: "año 1+2 100%/a?.tsv" });
});
