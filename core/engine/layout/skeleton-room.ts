import { ENCODINGS, encodingOf } from "../../encodings/index.ts";
import { KiB } from "../../job/limits.ts";
import { gzipLevelOf } from "../../job/settings.ts";
import type { Plan } from "../plan/plan.ts";
import { headerLinesBytes } from "./header-lines.ts";
import { skippedLinesAttribute } from "./skipped-lines.ts";

/** Estimates for the skeleton's size. Too low an estimate costs a second conversion, so they are generous. */
const SKELETON = {
  /** The superblock, the root group and the first heap of attributes. */
  baseBytes: 16 * KiB,
  /** A name is stored in a link, in `column-order` and perhaps in an attribute. */
  copiesOfName: 3,
  /** The attribute `chunk_bounds` of a column's datasets, of which a nullable column has two. Its text lies elsewhere. */
  boundsBytes: 208,
  /** An entry of the attribute `sources`, apart from the input's name. */
  bytesPerSource: 400,
};

/** Room is given in whole pages. */
export const PAGE_BYTES = 4 * KiB;

/** Room for the skeleton at the front of the file, where remote readers look first. */
export function skeletonRoom(plan: Plan): number {
  const { columns, settings, tables } = plan;
  const nodeBytes = columns.reduce((sum, column, index) => {
    const { name, sourceName = "", requestedType = "number", compacts } = column;
    // A column whose type is still open may turn out to be text, or under `compact` a group of datasets.
    const largest = requestedType !== "number" ? requestedType : compacts ? "category" : "text";
    const isInMatrix = plan.proposed[index]?.matrix !== undefined;
    const { skeletonBytes } = isInMatrix ? ENCODINGS.matrix : encodingOf(column, largest);
    const boundsBytes = gzipLevelOf(settings) > 0 && !isInMatrix ? SKELETON.boundsBytes : 0;
    return sum + skeletonBytes + boundsBytes + SKELETON.copiesOfName * Buffer.byteLength(name + sourceName);
  }, 0);
  const attributes =
    Buffer.byteLength(JSON.stringify([settings, tables.map(({ name }) => name), skippedLinesAttribute(tables)])) +
    SKELETON.bytesPerSource * tables.length +
    headerLinesBytes(columns);
  return Math.ceil((SKELETON.baseBytes + nodeBytes + attributes) / PAGE_BYTES) * PAGE_BYTES;
}
