// Text with gaps, as anndata has it: a group of fixed-width `values`, and a `mask` that is true where one is empty.
import { KiB } from "../job/limits.ts";
import { AS_BYTES } from "../kernel/assembly/codes.ts";
import { type DatasetWriter, type Encoding, firstColumnOf } from "./encoding.ts";
import { fixed } from "./fixed.ts";
import { textBefore } from "./support/copying.ts";
import { datasetIn, encodingAttributes } from "./support/nodes.ts";
import { openInside } from "./support/reading.ts";
import { variableLength } from "./variable-length.ts";

const mask: DatasetWriter = {
  chunkBytes: 64 * KiB,
  needsOnlyRowNumber: false,
  copier(dataset, { bytes: target }) {
    const column = firstColumnOf(dataset);
    return (group, from, count, at) => {
      for (let row = from; row < from + count; row++)
        target[at + row - from] = textBefore(group, column, row + 1) === textBefore(group, column, row) ? 1 : 0;
    };
  },
};

export const nullableText: Encoding = {
  encodingType: "nullable-string-array",
  encodingVersion: "0.1.0",
  formatVersion: 3,
  skeletonBytes: 1800,
  storage: AS_BYTES,
  nodes: (placement) => [
    { path: placement.path, attributes: placement.attributes },
    ...fixed.nodes({ ...placement, path: `${placement.path}/values`, attributes: encodingAttributes("string-array") }),
    datasetIn(placement, "bool", "nullableText", "mask"),
  ],
  writers: { mask },
  recognizes: ({ dataset }) => dataset === undefined,
  open: (object) => ({
    ...openInside(object, "values", fixed, variableLength),
    path: object.path,
    encoding: "nullableText",
  }),
};
